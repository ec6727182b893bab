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
export const longestCell = 2000;
const rowsPerItem = 8;

function cellsOf(line: DiffLine, index: number): Cell[] {
  const cells: Cell[] = [];
  let start = 0;
  do {
    let end = Math.min(start + longestCell, line.text.length);
    if ((line.text.codePointAt(end - 1) ?? 0) > 0xffff) end += 1;
    cells.push({ line, index, start, end });
    start = end;
  } while (start < line.text.length);
  return cells;
}

function pairUp(cells: Cell[]): Row[] {
  const rows: Row[] = [];
  const next = [0, 0];
  for (const cell of cells) {
    if (cell.line.kind === "context") {
      next.fill(rows.push([cell, cell]));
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
  files.forEach((file, at) => {
    items.push({ kind: "file", file, at });
    const sided = layout === "split" && file.action !== "create" && file.action !== "delete";
    file.hunks.forEach((hunk, number) => {
      if (file.hunks.length > 1) items.push({ kind: "hunk", file, at, hunk, number });
      const cells = hunk.lines.flatMap(cellsOf);
      const rows = sided ? pairUp(cells) : cells.map((cell) => [cell]);
      for (let from = 0; from < rows.length; from += rowsPerItem) {
        items.push({ kind: "rows", file, at, hunk, number, rows: rows.slice(from, from + rowsPerItem) });
      }
    });
  });
  return items;
}
