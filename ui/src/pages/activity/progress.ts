import type { Turn } from "../../generated/engine";

export const tones = {
  pending: "neutral",
  running: "accent",
  ok: "good",
  partial: "warn",
  stopped: "neutral",
  error: "bad",
  denied: "warn",
  skipped: "neutral",
};

/** How far a call has come, or how it ended. */
export type Progress = keyof typeof tones;

export function progressOf({ results, acting, stopped }: Turn, index: number): Progress {
  const result = results[index];
  if (!result) return index < results.length + acting ? "running" : "pending";
  if (stopped.includes(index)) return "stopped";
  return result.partial ? "partial" : result.status;
}
