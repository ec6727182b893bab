import { derived, writable } from "svelte/store";
import type { Preferences } from "../preferences";
import en from "./en.json";
import zhCN from "./zh-CN.json";

export type MessageKey = keyof typeof en;
export type Language = "en" | "zh-CN";
export type Translate = (key: MessageKey, values?: Record<string, string | number>) => string;

export const catalogues: Record<Language, Record<MessageKey, string>> = { en, "zh-CN": zhCN };

export const language = writable<Language>("en");

export function chooseLanguage({ language: chosen, appLanguage }: Preferences): void {
  const followed = (appLanguage ?? navigator.language).startsWith("zh") ? "zh-CN" : "en";
  language.set(chosen === "auto" ? followed : chosen);
}

export const t = derived(
  language,
  (language): Translate =>
    (key, values = {}) =>
      catalogues[language][key].replace(/\{(\w+)\}/g, (_, name: string) => String(values[name])),
);

/** For a key made of a value from the app, which may be newer than these messages. */
export const isKnown = (key: string): key is MessageKey => key in en;

/** The engine's own message is English, so it is shown only where the code does not say enough. */
export function explain(t: Translate, { code, message }: { code: string; message: string }): string {
  const key = `failure.${code}`;
  return t(isKnown(key) ? key : "failure.other", { detail: message });
}
