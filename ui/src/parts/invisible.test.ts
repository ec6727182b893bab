import { expect, test } from "vitest";
import { runs, spell } from "./invisible";

test.each([
  ["a direction override", "a\u202eb", "a‹U+202E›b"],
  ["a zero-width space", "a\u200bb", "a‹U+200B›b"],
  ["a no-break space", "a\u00a0b", "a‹U+00A0›b"],
  ["a Hangul filler", "\u3164", "‹U+3164›"],
  ["a tag character", "a\u{e0041}", "a‹U+E0041›"],
  ["an escape", "\x1b[2J", "‹U+001B›[2J"],
  ["a line break in a name", "a\nb", "a‹U+000A›b"],
  ["a selector after a letter", "a\ufe0f", "a‹U+FE0F›"],
])("%s is spelled out", (_, text, shown) => expect(spell(text)).toBe(shown));

test("ordinary text is left alone", () => {
  const text = "\t你好\u3000world ❤\ufe0f 😀";
  expect(runs(text)).toEqual([{ text, spelled: false }]);
});

test("among lines, only a lone carriage return is spelled out", () => {
  expect(runs("a\r\nb\nc\rd", true).map((run) => run.text)).toEqual(["a\r\nb\nc", "U+000D", "d"]);
});
