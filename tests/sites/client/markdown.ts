import MarkdownIt from "markdown-it";
import { setup } from "./setup";

const MOUNTED_LINES = 5;

/** Gives the HTML of a code block from its language and the HTML of its code. */
export type BlockMarkup = (language: string, code: string) => string;

export function render(source: string, block: BlockMarkup): { __html: string } {
  const markdown = new MarkdownIt();
  const escape = markdown.utils.escapeHtml;
  markdown.renderer.rules.fence = (tokens, index) => {
    const { info = "", content = "" } = tokens[index] ?? {};
    const lines = escape(content).replace(/\n$/, "").split("\n");
    const mounted = lines.slice(0, MOUNTED_LINES).map((line) => `<div class="cm-line">${line || "<br>"}</div>`);
    return block(
      escape(info),
      setup.codeEditor ? `<div class="cm-content">${mounted.join("")}</div>` : lines.join("\n"),
    );
  };
  return { __html: markdown.render(source) };
}
