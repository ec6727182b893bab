import type { Event } from "../generated/engine";
import { live, type Live } from "./live.svelte";

const PAGE_SIZE = 30;

export interface Pages<T> extends Live<T[]> {
  /** Turns to the next page. It is missing on the last one, as `newer` is on the first. */
  readonly older: (() => void) | undefined;
  readonly newer: (() => void) | undefined;
  readonly first: () => void;
}

/** A newest-first list of any length, held one page at a time. */
export function pages<T>(
  load: (page: { before: number | null; limit: number }) => Promise<T[]>,
  cursorOf: (row: T) => number,
  kinds: Event["kind"][],
): Pages<T> {
  const cursors = $state<number[]>([]);
  const rows = live(() => load({ before: cursors.at(-1) ?? null, limit: PAGE_SIZE + 1 }), kinds);
  const value = $derived(rows.value?.slice(0, PAGE_SIZE));
  return {
    get value() {
      return value;
    },
    get error() {
      return rows.error;
    },
    get older() {
      const last = rows.value?.[PAGE_SIZE] && value?.at(-1);
      if (!last) return undefined;
      return () => {
        // A second click may come before the page has changed.
        if (cursors.at(-1) !== cursorOf(last)) cursors.push(cursorOf(last));
      };
    },
    get newer() {
      return cursors.length > 0 ? () => cursors.pop() : undefined;
    },
    first: () => void cursors.splice(0),
  };
}
