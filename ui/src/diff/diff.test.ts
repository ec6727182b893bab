import { describe, expect, test, vi } from "vitest";
import type { DiffLine, FileDiff } from "../generated/engine";
import { itemsOf, MAX_CELL_LENGTH, type Layout } from "./items";
import { piecesOf } from "./pieces";
import { tokensOf } from "./syntax";
import { Ticks } from "./ticks";

const kinds = { "+": "add", "-": "remove", " ": "context" };
const line = (text: string) => ({ kind: kinds[text[0]], text: text.slice(1), words: [] }) as DiffLine;
const file = (group: number, ...hunks: string[][]) =>
  ({
    path: "a.ts",
    action: "modify",
    group,
    divisible: true,
    hunks: hunks.map((lines) => ({ lines: lines.map(line) })),
  }) as FileDiff;

function shown(lines: string[], layout: Layout) {
  const rows = itemsOf([file(0, lines)], layout).flatMap((item) => (item.kind === "rows" ? item.rows : []));
  return rows.map((row) => row.map((cell) => cell?.line.text.slice(cell.start, cell.end)));
}

describe("rows", () => {
  test("side by side, removed lines stand beside the lines that replace them", () => {
    expect(shown([" a", "-b", "-c", "+B", " d", "+e"], "split")).toEqual([
      ["a", "a"],
      ["b", "B"],
      ["c", undefined],
      ["d", "d"],
      [undefined, "e"],
    ]);
  });

  test("a very long line is shown whole, and cut between characters", () => {
    const text = `a${"😀".repeat(MAX_CELL_LENGTH * 20)}`;
    const parts = shown([`+${text}`], "unified").flat();
    expect(parts.length).toBeGreaterThan(30);
    expect(parts.join("")).toBe(text);
    expect(parts.filter((part) => !part.isWellFormed())).toEqual([]);
  });

  test("syntax, changed words and invisible characters overlap without losing text", async () => {
    const [hunk] = file(0, ['+let a = "x\u202ey";']).hunks;
    const cell = { line: { ...hunk.lines[0], words: [[9, 12]] }, index: 0, start: 0, end: 14 };
    await vi.waitUntil(() => tokensOf("src/a.ts", hunk, 0).length > 0, { timeout: 60_000 });
    expect(piecesOf(cell, tokensOf("src/a.ts", hunk, 0)).map(({ text, style }) => [text, style])).toEqual([
      ["let", "keyword"],
      [" a = ", ""],
      ['"', "string"],
      ["x", "string word"],
      ["U+202E", "spelled"],
      ["y", "string word"],
      ['"', "string"],
      [";", ""],
    ]);
  }, 60_000);
});

describe("ticks", () => {
  const files = [file(0, ["+a"], ["+b"], ["+c"]), file(1, ["+d"]), file(1, ["+e"])];

  test("files of one group move together", () => {
    const ticks = new Ticks(files);
    ticks.setFile(2, false);
    expect(ticks.declined()).toEqual({ files: [1, 2], hunks: [] });
    ticks.setFile(1, true);
    expect(ticks.all).toBe(true);
  });

  test("declining every hunk declines the file, and ticking one brings back only that", () => {
    const ticks = new Ticks(files, { hunks: true });
    for (const number of [0, 1, 2]) ticks.setHunk(0, number, false);
    expect(ticks.declined()).toEqual({ files: [0], hunks: [] });
    ticks.setHunk(0, 1, true);
    expect(ticks.file(0)).toBe("mixed");
    expect(ticks.declined()).toEqual({
      files: [],
      hunks: [
        [0, 0],
        [0, 2],
      ],
    });
  });
});

describe("ticks on a diff that is made again", () => {
  /** Unticks hunks of `before`, and gives what is declined of `after`, by way of the stored form. */
  function carried(before: string[][], unticked: number[], after: string[][]) {
    let stored = "[]";
    const ticks = new Ticks([file(0, ...before)], {
      hunks: true,
      onchange: (saved) => (stored = JSON.stringify(saved)),
    });
    for (const number of unticked) ticks.setHunk(0, number, false);
    const { files, hunks } = new Ticks([file(0, ...after)], { hunks: true, saved: JSON.parse(stored) }).declined();
    return files.length > 0 ? "the file" : hunks.map(([, number]) => number);
  }

  const a = [" 1", "-a", "+A"];
  const b = [" 2", "-b", "+B"];
  const c = [" 3", "-c", "+C"];
  const aElsewhere = [" 4", "-a", "+A"];

  test.for([
    ["follow a hunk that has moved up", [a, b, c], [1], [b, c], [0]],
    ["follow a hunk whose surroundings changed", [a, b], [0], [aElsewhere, [" 5", "-b", "+B"]], [0]],
    ["leave out a declined hunk that joined its neighbour", [a, b, c], [0], [[...a, ...b], c], [0]],
    ["leave out both halves of a declined hunk", [[...a, ...b], c], [0], [a, b, c], [0, 1]],
    ["leave out a declined hunk whose text changed", [a, b], [0], [[" 1", "-mine", "+A"], b], [0]],
    ["tell the same change in two places apart", [a, aElsewhere, b], [1], [aElsewhere, b], [0]],
    ["tell identical hunks apart by their order", [a, a, a], [1], [a, a, a], [1]],
    ["leave out identical hunks that cannot be told apart", [a, a, a, b], [1], [a, a, b], [0, 1]],
    ["leave out a file in which no ticked hunk is left", [a, b], [0], [[...a, ...b]], "the file"],
    ["leave out a declined file whatever it holds now", [a, b], [0, 1], [c, a], "the file"],
    ["leave an untouched file ticked", [a, b], [], [c, a], []],
  ])("%s", ([, before, unticked, after, declined]) => {
    expect(carried(before, unticked, after)).toEqual(declined);
  });

  test("a declined file is remembered while a revision lacks it", () => {
    let stored;
    const ticks = new Ticks([file(0, a)], { saved: [{ path: "gone.ts" }], onchange: (saved) => (stored = saved) });
    ticks.setFile(0, false);
    expect(stored).toEqual([{ path: "gone.ts" }, { path: "a.ts" }]);
  });
});
