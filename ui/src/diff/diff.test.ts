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
