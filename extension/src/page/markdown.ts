/** Reads a rendered reply back into Markdown, for when no stream was seen. */
import type { Selectors } from "../sites/site";
import { linesOf } from "./text";
import { outermost } from "./transcript";

/** These draw only the lines near the viewport. */
const EDITORS = ".cm-content, .monaco-editor";
const CONTINUE_LABEL = /^(continue( generating)?|继续(生成)?)$/i;

export interface RenderedReply {
  text: string;
  /** Every code block is known to hold all of its source. */
  whole: boolean;
}

export function readReply(reply: HTMLElement, selectors: Selectors): RenderedReply {
  const blocks = codeBlocksOf(reply, selectors);
  const write = (node: Node): string => {
    if (!(node instanceof HTMLElement)) return node instanceof Text ? node.data : "";
    if (blocks.includes(node)) return `\n\n${fenced(node, selectors)}\n\n`;
    if (node.matches("button") || (selectors.thinking && node.matches(selectors.thinking))) return "";
    if (!blocks.some((block) => node.contains(block))) return `\n\n${prose(node)}\n\n`;
    return [...node.childNodes].map(write).join("");
  };
  const parts = bodiesOf(reply, selectors).flatMap((body) => [...body.childNodes].map((node) => write(node).trim()));
  return {
    text: parts.filter(Boolean).join("\n\n"),
    whole: !blocks.some((block) => block.matches(EDITORS) || block.querySelector(EDITORS)),
  };
}

/** The reply's fenced blocks, numbered as the engine numbers them: no thinking and no quotations. */
export function codeBlocksOf(reply: HTMLElement, selectors: Selectors): HTMLElement[] {
  const apart = ["blockquote", selectors.thinking].filter(Boolean).join(", ");
  return bodiesOf(reply, selectors).flatMap((body) =>
    outermost(body, selectors.codeBlock).filter((block) => !body.contains(block.closest(apart))),
  );
}

/** Sites put a Continue button by a reply that they cut off. */
export function offersContinue(reply: HTMLElement): boolean {
  return [...document.querySelectorAll('button, [role="button"]')].some(
    (button) =>
      CONTINUE_LABEL.test(button.textContent.trim()) &&
      (reply.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0,
  );
}

function bodiesOf(reply: HTMLElement, { body }: Selectors): HTMLElement[] {
  return reply.matches(body) ? [reply] : outermost(reply, body);
}

/** Prose that starts with fence marks was not a fence in the source, and must not become one. */
function prose(element: HTMLElement): string {
  return linesOf(element).replace(/^(\s*)(```|~~~)/gm, "$1\\$2");
}

function fenced(block: HTMLElement, { codeHeader }: Selectors): string {
  const code = block.querySelector(".cm-content, .view-lines") ?? block.querySelector("code, pre") ?? block;
  // Some renderers keep the source's last newline and some drop it; a fence needs exactly one.
  const source = linesOf(code, codeHeader).replace(/\n$/, "");
  const longest = (source.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${languageOf(block, codeHeader)}\n${source && `${source}\n`}${fence}`;
}

function languageOf(block: HTMLElement, codeHeader: string | undefined): string {
  const header = codeHeader ? block.querySelector(codeHeader) : null;
  const named =
    (block.matches("[data-language]") ? block : block.querySelector<HTMLElement>("[data-language]"))?.dataset
      .language ??
    /language-(\S+)/.exec(block.querySelector("code")?.className ?? "")?.[1] ??
    (header && document.createTreeWalker(header, NodeFilter.SHOW_TEXT).nextNode()?.textContent);
  return /^[\w+#.-]+$/.exec(named?.trim() ?? "")?.[0] ?? "";
}
