import type { Event } from "../generated/engine";
import { live, type Live } from "./live.svelte";

const pageSize = 30;

export interface Pages<T> extends Live<T[]> {
  /** Each is missing at its end of the list. */
  readonly older: (() => void) | undefined;
  readonly newer: (() => void) | undefined;
}

/** A newest-first list of any length, held one page at a time. */
export function pages<T>(
  load: (page: { before: number | null; limit: number }) => Promise<T[]>,
  cursorOf: (row: T) => number,
  kinds: Event["kind"][],
): Pages<T> {
  const cursors = $state<number[]>([]);
  const rows = live(() => load({ before: cursors.at(-1) ?? null, limit: pageSize + 1 }), kinds);
  const value = $derived(rows.value?.slice(0, pageSize));
  return {
    get value() {
      return value;
    },
    get error() {
      return rows.error;
    },
    get older() {
      const last = rows.value?.[pageSize] && value?.at(-1);
      return last ? () => cursors.at(-1) !== cursorOf(last) && cursors.push(cursorOf(last)) : undefined;
    },
    get newer() {
      return cursors.length > 0 ? () => cursors.pop() : undefined;
    },
  };
}
