import { chatgpt } from "./chatgpt";
import { claude } from "./claude";
import { deepseek } from "./deepseek";
import { qwen } from "./qwen";
import type { Site } from "./site";

export const sites: readonly Site[] = [chatgpt, deepseek, claude, qwen];

export function siteAt(url: string | undefined): Site | undefined {
  if (!url || !URL.canParse(url)) return undefined;
  const { protocol, hostname } = new URL(url);
  return protocol === "https:" ? sites.find((site) => site.hosts.includes(hostname)) : undefined;
}

export function originsOf(site: Site): string[] {
  return site.hosts.map((host) => `https://${host}/*`);
}

export const builtInOrigins = sites.filter((site) => !site.optional).flatMap(originsOf);
export const optionalOrigins = sites.filter((site) => site.optional).flatMap(originsOf);
