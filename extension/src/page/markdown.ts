/** Reads a rendered reply back into Markdown, for when neither its stream nor its Copy button gave it. */
import type { Site } from "../sites/site";
import { linesOf } from "./text";
import { closest, matchesOf, outermost } from "./visible";

/** These draw only the lines near the viewport. */
const EDITORS = '.cm-content, .monaco-editor, [contenteditable="true"], [role="textbox"]';
/** These are code blocks on every site. */
const CODE_BLOCKS = "pre, .cm-editor, .monaco-editor";
/** What holds the code inside a block, the surest first. */
const CODE_HOLDERS = [".cm-content, .view-lines", "pre code", "pre", "code", '[role="textbox"], [contenteditable]'];
/** In prose, this line is a sign of a code block in a form that is not known. */
const CALL_LINE = /^[ \t]*tool[ \t]*[:：][ \t]*\w+[ \t]*$/m;
const NOT_PROSE = "button, script, style, .sr-only, .katex-mathml";
const CONTINUE_LABEL = /^(continue( generating)?|继续(生成)?)$/i;
const LANGUAGE = /^[\w+#.-]+$/;

/** What it takes to read a site's replies. */
export type Markup = Pick<Site, "selectors" | "codeSourceAttribute">;

export interface RenderedReply {
  text: string;
  /** Every code block is known to hold all of its source. */
  whole: boolean;
}

export interface RenderedCode {
  language: string;
  source: string;
  whole: boolean;
}

export function readReply(reply: HTMLElement, markup: Markup): RenderedReply {
  const codes = new Map(codeBlocksOf(reply, markup).map((block) => [block, readCode(block, markup)]));
  const holders = new Set<Node>();
  for (const block of codes.keys()) {
    for (let around = block.parentNode; around && !holders.has(around); around = around.parentNode) holders.add(around);
  }
  const unread = [NOT_PROSE, markup.selectors.thinking].filter(Boolean).join(", ");
  let hasLooseCall = false;
  const write = (node: Node): string[] => {
    if (node instanceof Text) return [withoutFences(node.data)];
    if (!(node instanceof HTMLElement)) return [];
    const code = codes.get(node);
    if (code) return [fenced(code)];
    if (holders.has(node)) return [...node.childNodes].flatMap(write);
    if (node.matches(unread)) return [];
    hasLooseCall ||= !node.matches("blockquote") && CALL_LINE.test(linesOf(node, `${unread}, blockquote`));
    return [withoutFences(linesOf(node, unread))];
  };
  const parts = bodiesOf(reply, markup).flatMap((body) => [...body.childNodes].flatMap(write));
  return {
    text: parts
      .map((part) => part.trim())
      .filter(Boolean)
      .join("\n\n"),
    whole: !hasLooseCall && [...codes.values()].every(({ whole }) => whole),
  };
}

/** The reply's fenced blocks, numbered as the engine numbers them: no thinking and no quotations. */
export function codeBlocksOf(reply: HTMLElement, markup: Markup): HTMLElement[] {
  const { codeBlock, thinking } = markup.selectors;
  const blocks = [CODE_BLOCKS, codeBlock].filter(Boolean).join(", ");
  const apart = ["blockquote", thinking].filter(Boolean).join(", ");
  return bodiesOf(reply, markup).flatMap((body) =>
    outermost(body, blocks).filter((block) => !body.contains(closest(block, apart) ?? null)),
  );
}

export function readCode(block: HTMLElement, { selectors, codeSourceAttribute }: Markup): RenderedCode {
  const code = holderOf(block);
  const language = languageOf(block, code);
  const holder = codeSourceAttribute && atBlock(block, `[${codeSourceAttribute}]`);
  const stated = holder ? holder.getAttribute(codeSourceAttribute) : null;
  let source = stated ?? linesOf(code, ["button", selectors.codeHeader].filter(Boolean).join(", "), true);
  // Monaco draws every space as a no-break space.
  if (stated === null && code.matches(".view-lines")) source = source.replaceAll("\u00a0", " ");
  // Where the code has no element of its own, a header may be mixed in.
  const isPlain = !atBlock(block, EDITORS) && code.matches("pre, code");
  // Some renderers keep the source's last newline and some drop it; a fence needs exactly one.
  return { language, source: source.replace(/\n$/, ""), whole: stated !== null || isPlain };
}

/** The element with the code alone. A renderer may wrap its highlighter's whole block, and a newline, in a second `pre`. */
function holderOf(block: Element): Element {
  const holder = CODE_HOLDERS.map((selector) => block.querySelector(selector)).find(Boolean);
  return holder?.querySelector("pre") ? holderOf(holder) : (holder ?? block);
}

/** Sites put a Continue button by a reply that they cut off. */
export function offersContinue(reply: HTMLElement): boolean {
  return [...document.querySelectorAll('button, [role="button"]')].some(
    (button) =>
      CONTINUE_LABEL.test(button.textContent.trim()) &&
      (reply.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0,
  );
}

function bodiesOf(reply: HTMLElement, { selectors: { body, thinking } }: Markup): HTMLElement[] {
  if (!body || closest(reply, body) === reply) return [reply];
  const thoughts = matchesOf(reply, thinking);
  return outermost(reply, body).filter((element) => !thoughts.some((thought) => thought.contains(element)));
}

/** The block itself if it matches `selector`, or else the first match inside it. */
function atBlock(block: HTMLElement, selector: string): HTMLElement | null {
  return block.matches(selector) ? block : block.querySelector(selector);
}

/** Prose that starts with fence marks was not a fence in the source, and must not become one. */
function withoutFences(prose: string): string {
  return prose.replace(/^([ \t]*)(```|~~~)/gm, "$1\\$2");
}

function fenced({ language, source }: RenderedCode): string {
  const longest = (source.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${source && `${source}\n`}${fence}`;
}

function languageOf(block: HTMLElement, code: Element): string {
  const named =
    atBlock(block, "[data-language]")?.getAttribute("data-language") ??
    /language-(\S+)/.exec(atBlock(block, '[class*="language-"]')?.className ?? "")?.[1] ??
    labelBefore(code, block) ??
    "";
  return LANGUAGE.test(named) ? named : "";
}

/** The first text in `node` that comes before `code` and is on no button. Sites show the language there. */
function labelBefore(code: Element, node: Node): string | undefined {
  if (node instanceof Text) return node.data.trim() || undefined;
  if (node === code || !(node instanceof Element) || node.matches(`${NOT_PROSE}, [aria-hidden="true"]`)) return;
  for (const child of node.childNodes) {
    const label = labelBefore(code, child);
    if (label || child.contains(code)) return label;
  }
  return undefined;
}
