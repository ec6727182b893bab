import * as dom from "linkedom";
import { codeBlocksOf, readCode, readReply } from "../src/page/markdown";
import { matchesOf, outermost } from "../src/page/visible";
import type { Site } from "../src/sites/site";

export interface SavedPage {
  /** The last reply's Markdown. */
  text: string;
  /** Each of its code blocks is known to hold all of its source. */
  whole: boolean;
  code: string[];
  /** How many elements each of the site's selectors finds. */
  matches: Record<string, number>;
}

/** Reads a saved page as the extension reads a live one. Nothing in it runs or is fetched. */
export function readSavedPage(site: Site, html: string): SavedPage {
  const { Element, HTMLElement, Text } = dom;
  Object.assign(globalThis, { Element, HTMLElement, Text });
  // A browser's parser drops these line ends, and this one would keep them.
  const { document } = dom.parseHTML(html.replace(/\r\n?/g, "\n").replace(/(<pre\b[^<>]*>)\n/gi, "$1"));
  const counts = Object.entries(site.selectors).map(([name, selector]) => [name, matchesOf(document, selector).length]);
  const matches = Object.fromEntries(counts);
  const reply = outermost(document, site.selectors.reply).at(-1);
  if (!reply) return { text: "", whole: false, code: [], matches };
  const code = codeBlocksOf(reply, site).map((block) => readCode(block, site).source);
  return { ...readReply(reply, site), code, matches };
}
