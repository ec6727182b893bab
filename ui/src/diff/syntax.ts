import type { Language } from "@codemirror/language";
import { highlightTree, tagHighlighter, tags } from "@lezer/highlight";
import { SvelteMap } from "svelte/reactivity";
import type { DiffLine, Hunk } from "../generated/engine";
import { MAX_CELL_LENGTH } from "./items";

export interface Token {
  start: number;
  end: number;
  style: string;
}

/** The classes that `styles/code.css` colours. */
export const styles = tagHighlighter([
  { tag: [tags.keyword, tags.tagName, tags.heading], class: "keyword" },
  { tag: [tags.string, tags.regexp, tags.link], class: "string" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape], class: "literal" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.attributeName], class: "name" },
  { tag: [tags.typeName, tags.className, tags.namespace], class: "type" },
  { tag: [tags.comment, tags.meta], class: "comment" },
]);

/** A hunk is parsed this many lines at a time, as they come into view. */
const LINES_PER_PARSE = 200;
const languages = new SvelteMap<string, Language>();
const requested = new Set<string>();
const parsed = new WeakMap<DiffLine, Token[]>();

async function load(name: string): Promise<void> {
  const { languageOf } = await import("./grammars");
  const language = await languageOf(name);
  if (language) languages.set(name, language);
}

function parse(language: Language, lines: DiffLine[]): void {
  const texts = lines.map((line) => (line.text.length > MAX_CELL_LENGTH ? "" : line.text));
  const tree = language.parser.parse(texts.join("\n"));
  let offset = 0;
  for (const [index, line] of lines.entries()) {
    const tokens: Token[] = [];
    const end = offset + (texts[index]?.length ?? 0);
    highlightTree(
      tree,
      styles,
      (from, to, style) => tokens.push({ start: from - offset, end: to - offset, style }),
      offset,
      end,
    );
    parsed.set(line, tokens);
    offset = end + 1;
  }
}

/** The syntax of one line. It is empty until the file's grammar has loaded; what reads it then runs again. */
export function tokensOf(path: string, hunk: Hunk, index: number): Token[] {
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (!requested.has(name)) {
    requested.add(name);
    void load(name);
  }
  const language = languages.get(name);
  const line = hunk.lines[index];
  if (!language || !line) return [];
  if (!parsed.has(line)) {
    const from = index - (index % LINES_PER_PARSE);
    const otherSide = line.kind === "remove" ? "add" : "remove";
    parse(
      language,
      hunk.lines.slice(from, from + LINES_PER_PARSE).filter(({ kind }) => kind !== otherSide),
    );
  }
  return parsed.get(line) ?? [];
}
