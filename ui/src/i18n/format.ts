import { language } from "./language.svelte";

const units = ["B", "KB", "MB", "GB", "TB"];

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${(bytes / 1024 ** power).toLocaleString(language(), { maximumFractionDigits: 1 })} ${units[power]}`;
}

/** The time alone if it was today. */
export function moment(milliseconds: number): string {
  const date = new Date(milliseconds);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(language(), { timeStyle: "short", dateStyle: today ? undefined : "medium" });
}
