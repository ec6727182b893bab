import { expect, test } from "vitest";
import type { Turn } from "../generated/bridge";
import { pauseBefore } from "./pauses";

/** A turn from a word: a call's name, with `!` if it failed. `edit` changes a file. */
function turn(word: string): Turn {
  const results = [{ status: word.endsWith("!") ? "error" : "ok" }];
  return { calls: [{ fingerprint: word }], results, undo: word === "edit" ? "available" : "none" } as Turn;
}

test.for([
  ["a third failure pauses", "test! test! test!", 0, "repeatedFailure"],
  ["reads between failures do not excuse them", "test! read test! read test!", 0, "repeatedFailure"],
  ["a change between failures is progress", "test! edit test! edit test!", 0, undefined],
  ["different failures do not add up", "a! b! c!", 0, undefined],
  ["old failures do not hold back a good turn", "a! a! a! read", 0, undefined],
  ["Resume starts the count anew", "a! a! a! a!", 3, undefined],
  ["the sixth turn without the user pauses", "a b c d e f", 0, "manyTurns"],
  ["turns before the user's last word do not count", "a b c d e f", 1, undefined],
] as const)("%s", ([, words, since, expected]) => {
  expect(pauseBefore(words.split(" ").map(turn), { attendedAt: since, resumedAt: since }, 6)).toBe(expected);
});
