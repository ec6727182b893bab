import type { Failure } from "../generated/engine";
import { Task } from "./task.svelte";

const SUCCESS_TIMEOUT_MS = 5000;
let timer: ReturnType<typeof setTimeout> | undefined;

/** The outcome of the user's last action. A failure stays until it is dismissed. */
export const toast = $state<{ shown?: string | Failure }>({});

export function announce(outcome: string | Failure | undefined): void {
  clearTimeout(timer);
  toast.shown = outcome;
  if (typeof outcome === "string") timer = setTimeout(() => announce(undefined), SUCCESS_TIMEOUT_MS);
}

/** Runs what a lone button starts. */
export async function attempt(work: () => Promise<unknown>, success?: string): Promise<void> {
  const task = new Task();
  await task.run(work);
  announce(task.error ?? success);
}
