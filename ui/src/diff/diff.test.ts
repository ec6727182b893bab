import { describe, expect, test, vi } from "vitest";
import type { DiffLine, FileDiff } from "../generated/engine";
import { isExhausted, linesOf, withContext } from "./context";
import { matchesIn, patternOf } from "./find";
import { itemsOf, MAX_CELL_LENGTH, type Layout } from "./items";
import { piecesOf } from "./pieces";
import { shortPaths } from "./short-paths";
import { tokensOf } from "./syntax";
import { Ticks } from "./ticks";
import { ignoringWhitespace, isRespaced } from "./whitespace";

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

/** A hunk whose lines are numbered from `old` and `fresh`. */
function numbered(old: number, fresh: number, ...texts: string[]) {
  const lines = texts.map(line);
  for (const each of lines) {
    each.old = each.kind === "add" ? null : old++;
    each.new = each.kind === "remove" ? null : fresh++;
  }
  return { lines };
}

describe("reading", () => {
  test("a minified line shows the neighbourhood of each change, until it is unfolded", () => {
    const minified = file(0, [`+${"a".repeat(5000)}B${"c".repeat(5000)}D${"e".repeat(5000)}`]);
    minified.hunks[0].lines[0].words = [
      [5000, 5001],
      [10001, 10002],
    ];
    const cells = (isUnfolded: () => boolean) =>
      itemsOf([minified], "unified", { isUnfolded }).flatMap((item) => (item.kind === "rows" ? item.rows.flat() : []));
    expect(cells(() => false).map(({ folded, start, end }) => [folded, start, end])).toEqual([
      [4940, 4940, 5061],
      [4880, 9941, 10062],
    ]);
    expect(cells(() => true).reduce((sum, { start, end }) => sum + end - start, 0)).toBe(15002);
  });

  test("more context has the numbers of both sides, and no line twice", () => {
    const hunks = [numbered(3, 3, " c", "+X", " d"), numbered(8, 9, " h", "-i", " j")];
    const context = { lines: linesOf("a\nb\nc\nX\nd\ne\nf\ng\nh\nj\nk\nl\nm\nn\n"), more: { 0: 2, 1: 2 } };
    const wider = withContext(hunks, context);
    expect(
      wider.map(({ lines }) => lines.map((each) => `${each.old ?? ""}${each.text}${each.new ?? ""}`).join(" ")),
    ).toEqual(["1a1 2b2 3c3 X4 4d5 5e6 6f7", "7g8 8h9 9i 10j10 11k11 12l12"]);
    expect([0, 1].map((number) => isExhausted(wider, number, context))).toEqual([true, false]);
  });

  test("ignoring whitespace keeps every other change, and marks the lines that it joins", () => {
    const { lines } = ignoringWhitespace(numbered(1, 1, "-a()", "-gone", "-b()", "+if x:", "+\ta()", "+\tb( )", "+c"));
    expect(lines.map((each) => [isRespaced(each) ? "≈" : each.kind, each.old, each.new])).toEqual([
      ["add", null, 1],
      ["≈", 1, 2],
      ["remove", 2, null],
      ["≈", 3, 3],
      ["add", null, 4],
    ]);
  });

  test("what is sought is plain text in any case, in paths and lines", () => {
    const starts = (query: string) =>
      matchesIn([file(0, ["+A.t(a.t", "-axt"])], patternOf(query)).map(({ start }) => start);
    expect([starts("a.t"), starts("t(")]).toEqual([[0, 0, 4], [2]]);
  });

  test("a path keeps the part that differs", () => {
    const deep = (name: string) => `packages/adapters/runtime/${name}/src/middleware/internal/index.ts`;
    const long = (end: string) => `2026_01_01_create_the_customer_orders_${end}.sql`;
    expect(shortPaths([deep("bun"), deep("deno"), long("table"), long("index"), "src/a.ts"])).toEqual([
      { name: "index.ts", folder: "…/bun/src/middleware/internal" },
      { name: "index.ts", folder: "…/deno/src/middleware/internal" },
      { name: "2026_…ers_table.sql", folder: "" },
      { name: "2026_…ers_index.sql", folder: "" },
      { name: "a.ts", folder: "src" },
    ]);
  });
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

  test("stay on a hunk that the user has edited, unless it now reaches into a declined one", () => {
    const sized = (...hunks: object[]) => [{ ...file(0), old_size: 100, hunks } as FileDiff];
    const second = numbered(20, 20, ...b);
    let saved;
    const ticks = new Ticks(sized(numbered(1, 1, ...a), second), { hunks: true, onchange: (now) => (saved = now) });
    ticks.setHunk(0, 1, false);
    const declined = (...hunks: object[]) => new Ticks(sized(...hunks), { hunks: true, saved }).declined().hunks;
    expect(declined(numbered(1, 1, " 1", "-a", "+mended"), second)).toEqual([[0, 1]]);
    expect(declined(numbered(1, 1, ...a), numbered(18, 18, ...c, ...b))).toEqual([[0, 1]]);
  });

  test("a declined file is remembered while a revision lacks it", () => {
    let stored;
    const ticks = new Ticks([file(0, a)], { saved: [{ path: "gone.ts" }], onchange: (saved) => (stored = saved) });
    ticks.setFile(0, false);
    expect(stored).toEqual([{ path: "gone.ts" }, { path: "a.ts" }]);
  });
});
