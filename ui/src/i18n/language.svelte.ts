import type { AppStatus } from "../generated/engine";
import en from "./en.json";
import zhCN from "./zh-CN.json";

export type MessageKey = keyof typeof en;

/** A message with two forms chooses between them by its `count`. */
type Message = string | { one: string; other: string };

const catalogues: Record<AppStatus["language"], Record<MessageKey, Message>> = { en, "zh-CN": zhCN };
let current = $state<AppStatus["language"]>("en");

export const language = () => current;

export function setLanguage(next: AppStatus["language"]): void {
  current = next;
  document.documentElement.lang = next;
}

export function t(key: MessageKey, values: Record<string, string | number> = {}): string {
  const message = catalogues[current][key];
  const form = typeof message === "string" ? message : message[values.count === 1 ? "one" : "other"];
  return form.replace(/\{(\w+)\}/g, (whole, name: string) => values[name]?.toLocaleString(current) ?? whole);
}
