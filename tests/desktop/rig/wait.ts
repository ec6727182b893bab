import { setTimeout as pause } from "node:timers/promises";

const TIMEOUT_MS = 60_000;

/** Asks `probe` until it gives something truthy. An error counts as "not yet", and is reported at the end. */
export async function until<T>(what: string, probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    let cause: unknown;
    try {
      const found = await probe();
      if (found) return found;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`, { cause });
    await pause(40);
  }
}
