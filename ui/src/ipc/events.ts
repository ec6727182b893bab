import { listen } from "@tauri-apps/api/event";
import type { Event } from "../generated/engine";

/** `refresh` says that anything may have changed. */
export type News = Event | { kind: "refresh" };

const listeners = new Set<(news: News) => void>();

function emit(news: News): void {
  for (const listener of [...listeners]) listener(news);
}

export const refreshAll = () => emit({ kind: "refresh" });

export async function connect(): Promise<void> {
  // The command line shares the store, and sends no events here.
  window.addEventListener("focus", refreshAll);
  await Promise.all([listen<Event>("engine", (event) => emit(event.payload)), listen("refresh", refreshAll)]);
}

/** Calls `listener` with each piece of news, and gives the function that stops listening. */
export function onNews(listener: (news: News) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
