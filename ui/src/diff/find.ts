import type { DiffLine, FileDiff } from "../generated/engine";

/** A place where the sought text stands: in a line of the file at `at`, or with no line in its path. */
export interface Match {
  at: number;
  line?: DiffLine;
  start: number;
}

export const MAX_MATCHES = 10_000;

/** Finds `query` as it is typed, in any letter case. */
export const patternOf = (query: string) =>
  query === "" ? undefined : new RegExp(query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu");

export function matchesIn(files: FileDiff[], pattern: RegExp): Match[] {
  const matches: Match[] = [];
  for (const [at, file] of files.entries()) {
    if (file.path.search(pattern) >= 0) matches.push({ at, start: 0 });
    for (const line of file.hunks.flatMap(({ lines }) => lines)) {
      if (line.text.search(pattern) < 0) continue;
      for (const { index } of line.text.matchAll(pattern))
        if (matches.push({ at, line, start: index }) >= MAX_MATCHES) return matches;
    }
  }
  return matches;
}
