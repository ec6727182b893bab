/** Takes out what ChatGPT adds to the model's Markdown. Code is left as it is, since it may be a file's text. */

const CITATION = /\uE200[^\uE200\uE201]*\uE201/g;
const COMPONENT_TAG = /<\/?(?:box|Cite|escape)(?:\s(?:[^<>"]|"[^"]*")*)?\/?>/g;
const ESCAPED_FENCE = /^(\s*)<escape>(?=```|~~~)/;
/** Backticks and tildes stay escaped, or prose could become a fence. */
const ESCAPED_PUNCTUATION = /\\([!-/:-@[-_{-}])/g;
const CODE_SPAN = /(`+[^`]*`+)/;
const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}|~{3,})([^`]*)$/;

/** The Markdown in a message's `parts`, which may mix in citations and the tags of the page's components. */
export function markdownOfParts(parts: string): string {
  return editProse(parts.replace(CITATION, ""), (line) =>
    replaceOutsideSpans(line.replace(ESCAPED_FENCE, "$1\\"), COMPONENT_TAG, ""),
  );
}

/** The Markdown in a `fallbackMarkdown`, which is a rendering with its punctuation escaped. */
export function markdownOfFallback(fallback: string): string {
  return editProse(fallback.replace(CITATION, ""), (line) => replaceOutsideSpans(line, ESCAPED_PUNCTUATION, "$1"));
}

function replaceOutsideSpans(line: string, pattern: RegExp, replacement: string): string {
  return line
    .split(CODE_SPAN)
    .map((part, index) => (index % 2 === 0 ? part.replace(pattern, replacement) : part))
    .join("");
}

/** Applies `edit` to each line that is not inside a fenced block. */
function editProse(markdown: string, edit: (line: string) => string): string {
  const lines: string[] = [];
  const open: string[] = [];
  for (const line of markdown.split("\n")) {
    const edited = edit(line);
    const [, marks, info = ""] = FENCE.exec(edited) ?? [];
    const [outer] = open;
    const isFence = marks !== undefined && marks.startsWith(outer ?? "");
    // As in the engine, a tagged fence inside a block opens a nested pair.
    if (isFence && (!outer || info.trim())) open.push(marks);
    else if (isFence) open.pop();
    lines.push(outer && open.length > 0 ? line : edited);
  }
  return lines.join("\n");
}
