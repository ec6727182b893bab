/** The bundled sites, and what follows from a site's addresses. This module is small enough for a content script. */
import aistudio from "./bundled/aistudio.json";
import chatgpt from "./bundled/chatgpt.json";
import claude from "./bundled/claude.json";
import deepseek from "./bundled/deepseek.json";
import doubao from "./bundled/doubao.json";
import gemini from "./bundled/gemini.json";
import grok from "./bundled/grok.json";
import kimi from "./bundled/kimi.json";
import qwen from "./bundled/qwen.json";
import zai from "./bundled/zai.json";
import type { Site } from "./site";

/** A test holds that each of these files is valid and leaves nothing to a default. */
export const sites = [chatgpt, deepseek, claude, qwen, zai, kimi, gemini, grok, aistudio, doubao] as readonly Site[];

const ALWAYS_ON = [chatgpt.id, deepseek.id];

/** Whether the site is off until the user grants access to its origins. */
export function isOptional(site: Site): boolean {
  return !ALWAYS_ON.includes(site.id);
}

/** The first of the sites that is served at the origin of `url`. */
export function siteAt(url: string | undefined, among: readonly Site[] = sites): Site | undefined {
  if (!url || !URL.canParse(url)) return undefined;
  const { origin } = new URL(url);
  return among.find((site) => site.origins.includes(origin));
}

/** The site's origins as match patterns, for permissions and content scripts. Firefox's patterns take no port. */
export function originsOf(site: Pick<Site, "origins">): string[] {
  return site.origins.map((origin) => `${import.meta.env?.FIREFOX ? origin.replace(/:\d+$/, "") : origin}/*`);
}

/** The id of the chat at an address, or null if the address names no one chat. */
export function chatIdAt(site: Site, url: Pick<URL, "pathname" | "search" | "hash">): string | null {
  for (const before of site.chatIdAfter) {
    const address = url.pathname + (/[?&=]/.test(before) ? url.search : "") + (before.includes("#") ? url.hash : "");
    const start = address.indexOf(before);
    const id = start < 0 ? undefined : /^[^/?#&]+/.exec(address.slice(start + before.length))?.[0];
    if (id) return site.notChatIds.includes(id) ? null : id;
  }
  return null;
}

export const builtInOrigins = sites.filter((site) => !isOptional(site)).flatMap(originsOf);
export const optionalOrigins = sites.filter(isOptional).flatMap(originsOf);
