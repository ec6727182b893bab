export interface Run {
  text: string;
  /** `text` names a character that would not show, or would change how its neighbours show. */
  spelled: boolean;
}

// The selector that makes a symbol an emoji is left alone, as are tabs and the wide space of Chinese text.
const invisible =
  /(?![\t \u3000])(?!(?<=\p{Extended_Pictographic})\ufe0f)[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** Splits `text` around its control, direction and zero-width characters. With `lines`, line breaks stay. */
export function runs(text: string, lines = false): Run[] {
  const found: Run[] = [];
  let from = 0;
  for (const { 0: character, index } of text.matchAll(invisible)) {
    if (lines && (character === "\n" || text.startsWith("\r\n", index))) continue;
    if (index > from) found.push({ text: text.slice(from, index), spelled: false });
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
    found.push({ text: `U+${code}`, spelled: true });
    from = index + character.length;
  }
  if (from < text.length) found.push({ text: text.slice(from), spelled: false });
  return found;
}

/** Spells out the invisible characters of `text`, for a place that takes no elements, such as a tooltip. */
export const spell = (text: string) =>
  runs(text)
    .map((run) => (run.spelled ? `‹${run.text}›` : run.text))
    .join("");
