import type { Snippet } from "svelte";
import type { DiffLine, FileDiff } from "../generated/engine";

/** The line that the user has chosen: its file's index, and its `lineId`. */
export interface Selection {
  at: number;
  id: number;
}

/** What the user can do with a line of a proposal. */
export interface LineActions {
  canEdit: (file: FileDiff) => boolean;
  /** `line` is a number in the new text. */
  edit: (file: FileDiff, line: number) => void;
  comment: (file: FileDiff, line: DiffLine) => void;
  /** Draws what stands beneath a line. */
  beneath: Snippet<[FileDiff, DiffLine]>;
}

/** Where `line` stands in the new text. A removed one stands where the next that is left does. */
export function newNumber(file: FileDiff, line: DiffLine | undefined): number {
  const lines = file.hunks.flatMap((hunk) => hunk.lines);
  const from = line ? lines.indexOf(line) : lines.findIndex(({ kind }) => kind !== "context");
  const isLeft = (other: DiffLine) => other.new !== null;
  return (lines.slice(Math.max(from, 0)).find(isLeft) ?? lines.findLast(isLeft))?.new ?? 1;
}
