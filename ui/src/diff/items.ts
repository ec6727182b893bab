import type { DiffLine, FileDiff, Hunk } from "../generated/engine";

export type Layout = "unified" | "split";

/** A line of a hunk, or a part of a very long one. */
export interface Cell {
  line: DiffLine;
  index: number;
  start: number;
  end: number;
}

/** One cell when unified; the old and the new side when split. */
export type Row = (Cell | undefined)[];

/** The unit that is drawn only while it is in view. `at` is the file's index. */
export type Item = { file: FileDiff; at: number } & (
  | { kind: "file" }
  | { kind: "hunk"; hunk: Hunk; number: number }
  | { kind: "rows"; hunk: Hunk; number: number; rows: Row[] }
);

/** Longer lines go on in further rows, so that all of a minified file is shown and none of it is laid out at once. */
export const MAX_CELL_LENGTH = 2000;
const ROWS_PER_ITEM = 8;

function cellsOf(line: DiffLine, index: number): Cell[] {
  const cells: Cell[] = [];
  let start = 0;
  do {
    let end = Math.min(start + MAX_CELL_LENGTH, line.text.length);
    if ((line.text.codePointAt(end - 1) ?? 0) > 0xffff) end += 1;
    cells.push({ line, index, start, end });
    start = end;
  } while (start < line.text.length);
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

export function itemsOf(files: FileDiff[], layout: Layout): Item[] {
  const items: Item[] = [];
  for (const [at, file] of files.entries()) {
    items.push({ kind: "file", file, at });
    const sided = layout === "split" && file.action !== "create" && file.action !== "delete";
    for (const [number, hunk] of file.hunks.entries()) {
      if (file.hunks.length > 1) items.push({ kind: "hunk", file, at, hunk, number });
      const cells = hunk.lines.flatMap(cellsOf);
      const rows = sided ? pairUp(cells) : cells.map((cell) => [cell]);
      for (let from = 0; from < rows.length; from += ROWS_PER_ITEM) {
        items.push({ kind: "rows", file, at, hunk, number, rows: rows.slice(from, from + ROWS_PER_ITEM) });
      }
    }
  }
  return items;
}
