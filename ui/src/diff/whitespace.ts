import type { DiffLine, Hunk } from "../generated/engine";

/** A removed and an added line that differ only in whitespace, shown as one line of context. */
export type RespacedLine = DiffLine & { respaced: true };

export const isRespaced = (line: DiffLine) => "respaced" in line;

const bare = ({ text }: DiffLine) => text.replace(/[ \t]+/g, "");

/** Joins each added line with the next removed one that has the same text apart from its blanks. */
function joined(removed: DiffLine[], added: DiffLine[]): DiffLine[] {
  /** By text: the indexes of the removed lines, the first one last. */
  const places = new Map<string, number[]>();
  for (const [index, line] of [...removed.entries()].reverse()) {
    const text = bare(line);
    if (!places.get(text)?.push(index)) places.set(text, [index]);
  }
  const runs: DiffLine[][] = [];
  let next = 0;
  let unmatched: DiffLine[] = [];
  for (const line of added) {
    const candidates = places.get(bare(line)) ?? [];
    while ((candidates.at(-1) ?? next) < next) candidates.pop();
    const match = candidates.pop();
    if (match === undefined) {
      unmatched.push(line);
      continue;
    }
    const one: RespacedLine = { ...line, kind: "context", old: removed[match]?.old ?? null, words: [], respaced: true };
    runs.push(removed.slice(next, match), unmatched, [one]);
    next = match + 1;
    unmatched = [];
  }
  return [...runs, removed.slice(next), unmatched].flat();
}

export function ignoringWhitespace(hunk: Hunk): Hunk {
  const runs: DiffLine[][] = [];
  let changed = { remove: [] as DiffLine[], add: [] as DiffLine[] };
  for (const line of hunk.lines) {
    if (line.kind !== "context") {
      changed[line.kind].push(line);
      continue;
    }
    runs.push(joined(changed.remove, changed.add), [line]);
    changed = { remove: [], add: [] };
  }
  return { lines: [...runs, joined(changed.remove, changed.add)].flat() };
}
