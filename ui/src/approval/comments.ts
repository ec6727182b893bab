// Comments on lines. They go to the model in the answer's note.

import { lineId } from "../diff/items";
import { hashLines } from "../diff/saved-ticks";
import type { DiffLine, FileDiff, Step } from "../generated/engine";
import type { LineComment } from "../state/draft.svelte";

const MAX_QUOTED_LENGTH = 160;

const hashOf = (line: DiffLine) => hashLines([{ ...line, kind: "context" }]);

export const commentOn = ({ path }: FileDiff, line: DiffLine): LineComment => ({
  path,
  id: lineId(line),
  hash: hashOf(line),
  text: "",
});

/** The line of this revision that a comment is about: the nearest with its text, on its side of the diff. */
export function lineOf({ path, id, hash }: LineComment, files: FileDiff[]): DiffLine | undefined {
  const lines = files.flatMap((file) => (file.path === path ? file.hunks.flatMap(({ lines }) => lines) : []));
  const alike = lines.filter((line) => lineId(line) * id > 0 && hashOf(line) === hash);
  return alike.sort((a, b) => Math.abs(lineId(a) - id) - Math.abs(lineId(b) - id))[0];
}

/** The comments in the model's language. Only a line that the model wrote is quoted, since a file may be secret. */
export function noteOf(comments: LineComment[], { files, edited }: Step): string {
  const worded = (comment: LineComment) => {
    const line = lineOf(comment, files);
    const id = line ? lineId(line) : comment.id;
    const isOwn = line?.kind === "add" && !edited.includes(comment.path);
    const quoted = isOwn ? ` (${JSON.stringify(line.text.trim().slice(0, MAX_QUOTED_LENGTH))})` : "";
    return `On ${comment.path}, ${id < 0 ? "old" : "new"} line ${Math.abs(id)}${quoted}: ${comment.text.trim()}`;
  };
  return comments.flatMap((comment) => (comment.text.trim() ? worded(comment) : [])).join("\n");
}
