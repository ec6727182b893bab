import type { DiffLine, FileDiff, Hunk } from "../generated/engine";

export type Layout = "unified" | "split";

/** A line of a hunk, or a part of a very long one. */
export interface Cell {
  line: DiffLine;
  index: number;
  start: number;
  end: number;
  /** Whether it is the first part of its line that is shown, and whether the last. */
  first: boolean;
  last: boolean;
  /** How many unchanged characters are folded away just before it. */
  folded: number;
}

/** One cell when unified; the old and the new side when split. */
export type Row = (Cell | undefined)[];

/**
 * The unit that is drawn only while it is in view. `at` is the file's index. `depth` says how far down its file it
 * stands, in a measure that is the same in every view.
 */
export type Item = { key: string; file: FileDiff; at: number; depth: number } & (
  | { kind: "file" }
  | { kind: "hunk"; hunk: Hunk; number: number }
  | { kind: "rows"; hunk: Hunk; number: number; rows: Row[] }
);

export interface View {
  isCollapsed?: (file: FileDiff, at: number) => boolean;
  isUnfolded?: (file: FileDiff, line: DiffLine) => boolean;
  /** Whether a file's only hunk has a head. */
  headsHunk?: (file: FileDiff, at: number) => boolean;
}

/** Longer lines go on in further rows, so that all of a minified file is shown and none of it is laid out at once. */
export const MAX_CELL_LENGTH = 2000;
/** Of a longer line, only this many characters on each side of a change are shown at first. */
const MAX_UNFOLDED_LENGTH = 1000;
const NEIGHBOURHOOD = 60;
const ROWS_PER_ITEM = 8;

/** Names a line within its file's diff: by its new number, or a removed one by its old number negated. */
export const lineId = (line: DiffLine) => line.new ?? -(line.old ?? 0);

/** `offset`, or the next one if it would part a surrogate pair. */
const between = (text: string, offset: number) => offset + Number((text.codePointAt(offset - 1) ?? 0) > 0xffff);

/** The stretches of a long line around its changes. A changed line with no marks may differ anywhere. */
function neighbourhoods({ kind, text, words }: DiffLine): [number, number][] {
  if (kind === "context") return [[0, between(text, 2 * NEIGHBOURHOOD)]];
  if (words.length === 0) return [[0, text.length]];
  const stretches: [number, number][] = [];
  for (const [from, to] of words) {
    const start = from < 2 * NEIGHBOURHOOD ? 0 : between(text, from - NEIGHBOURHOOD);
    const end = text.length - to < 2 * NEIGHBOURHOOD ? text.length : between(text, to + NEIGHBOURHOOD);
    const last = stretches.at(-1);
    if (last && start <= last[1] + NEIGHBOURHOOD) last[1] = end;
    else stretches.push([start, end]);
  }
  return stretches;
}

function cellsOf(line: DiffLine, index: number, isUnfolded: () => boolean): Cell[] {
  const { length } = line.text;
  const stretches = length > MAX_UNFOLDED_LENGTH && !isUnfolded() ? neighbourhoods(line) : [[0, length] as const];
  const cells: Cell[] = [];
  for (const [from, to] of stretches) {
    let start = from;
    do {
      const end = between(line.text, Math.min(start + MAX_CELL_LENGTH, to));
      const folded = start - (cells.at(-1)?.end ?? 0);
      cells.push({ line, index, start, end, folded, first: cells.length === 0, last: false });
      start = end;
    } while (start < to);
  }
  const last = cells.at(-1);
  if (last) last.last = true;
  return cells;
}

function pairUp(cells: Cell[]): Row[] {
  const rows: Row[] = [];
  /** The next free row of the old side, and of the new. */
  const next = [0, 0];
  for (const cell of cells) {
    if (cell.line.kind === "context") {
      rows.push([cell, cell]);
      next.fill(rows.length);
      continue;
    }
    const side = cell.line.kind === "remove" ? 0 : 1;
    const at = next[side] ?? 0;
    (rows[at] ??= [undefined, undefined])[side] = cell;
    next[side] = at + 1;
  }
  return rows;
}

/** Each line's depth: the sum of the last old and the last new number so far. */
function depthsOf({ lines }: Hunk): number[] {
  let old = (lines.find((line) => line.old !== null)?.old ?? 1) - 1;
  let fresh = (lines.find((line) => line.new !== null)?.new ?? 1) - 1;
  return lines.map((line) => (old = line.old ?? old) + (fresh = line.new ?? fresh));
}

export function itemsOf(files: FileDiff[], layout: Layout, view: View = {}): Item[] {
  const items: Item[] = [];
  for (const [at, file] of files.entries()) {
    items.push({ kind: "file", key: `${at}`, file, at, depth: 0 });
    if (view.isCollapsed?.(file, at)) continue;
    const sided = layout === "split" && file.action !== "create" && file.action !== "delete";
    for (const [number, hunk] of file.hunks.entries()) {
      const depths = depthsOf(hunk);
      const shared = { file, at, hunk, number };
      if (file.hunks.length > 1 || view.headsHunk?.(file, at))
        items.push({ ...shared, kind: "hunk", key: `${at} ${number}`, depth: (depths[0] ?? 1) - 0.5 });
      const cells = hunk.lines.flatMap((line, index) =>
        cellsOf(line, index, () => view.isUnfolded?.(file, line) ?? false),
      );
      const rows = sided ? pairUp(cells) : cells.map((cell) => [cell]);
      for (let from = 0; from < rows.length; from += ROWS_PER_ITEM) {
        const part = rows.slice(from, from + ROWS_PER_ITEM);
        const depth = depths[part[0]?.find(Boolean)?.index ?? 0] ?? 0;
        items.push({ ...shared, kind: "rows", key: `${at} ${number} ${from} ${layout} ${depth}`, depth, rows: part });
      }
    }
  }
  return items;
}
