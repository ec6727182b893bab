import type { DiffLine, Hunk } from "../generated/engine";

/** The new text of a file, and how many more lines the user wants on each side of each hunk. */
export interface Context {
  lines: string[];
  more: Record<number, number>;
}

export const linesOf = (text: string) => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

/** The hunks with more of their file's lines around them. No line is shown twice. */
export function withContext(hunks: Hunk[], { lines, more }: Context): Hunk[] {
  /** The unchanged lines from the new number `from` to `to`, which lie beside `edge`. */
  function beside(edge: DiffLine | undefined, from: number, to: number): DiffLine[] {
    // A hunk that has no context on one side reaches that end of its file.
    if (edge?.old == null || edge.new === null) return [];
    const shift = edge.old - edge.new;
    return lines.slice(from - 1, Math.max(to, 0)).map((text, index) => ({
      kind: "context",
      old: from + index + shift,
      new: from + index,
      text,
      ending: "lf",
      words: [],
    }));
  }

  let lastShown = 0;
  return hunks.map((hunk, number) => {
    const count = more[number] ?? 0;
    const first = hunk.lines[0];
    const last = hunk.lines.at(-1);
    const start = first?.new ?? 1;
    const end = last?.new ?? lines.length;
    const nextStart = hunks[number + 1]?.lines[0]?.new ?? Infinity;
    const above = beside(first, Math.max(start - count, lastShown + 1), start - 1);
    lastShown = Math.min(end + count, nextStart - 1);
    return { lines: [...above, ...hunk.lines, ...beside(last, end + 1, lastShown)] };
  });
}

/** Whether no line is left to show beside a hunk of these, which have their context. */
export function isExhausted(hunks: Hunk[], number: number, { lines }: Context): boolean {
  const start = (at: number) => hunks[at]?.lines[0]?.new ?? (at < hunks.length ? 1 : lines.length + 1);
  const end = (at: number) => hunks[at]?.lines.at(-1)?.new ?? (at < 0 ? 0 : lines.length);
  return start(number) <= end(number - 1) + 1 && start(number + 1) <= end(number) + 1;
}
