/** Finds the reply to a message of ours by where it stands: after that message, and before the composer. */
import { ancestorsOf, commonAncestor, contains, findAll, precedes, textIn, textNodesIn } from "../tree";
import { BUTTONS } from "./buttons";

const NAMED_THINKING = ["think", "thought", "reasoning"].map(
  (word) => `[class*="${word}" i], [data-testid*="${word}" i]`,
);

/** How pages usually mark a model's thinking: by name, or by folding it. */
export const THINKING = [...NAMED_THINKING, "details", '[data-slot="collapsible"]'].join(", ");

/** A `code` element that is in no run of prose is a block too. */
export const CODE = "pre, .cm-editor, .monaco-editor, code:not(:is(p, li, td, th, a, h1, h2, h3, h4, h5, h6) *)";
const MARKDOWN = `p, li, h1, h2, h3, h4, table, ${CODE}`;
const NOT_A_MESSAGE = `${BUTTONS}, form, nav, time, svg, [role="alert"], [role="status"], [role="tooltip"], [hidden], .sr-only`;
const TIME_OF_DAY = /^\D{0,12}\d{1,2}:\d\d(:\d\d)?\s*\D{0,4}$/;
/** Plain text that is shorter than this may be a name or a counter under our own message. */
const MIN_PLAIN_CHARS = 24;

export interface DiscoveredReply {
  /** The element that holds its rendered text. */
  element: HTMLElement;
  /** Its row of the transcript and the rows after it, where its buttons are. */
  rows: HTMLElement[];
}

/**
 * The last reply after `end`, the last text of our message, and before `next`, the text of a later one.
 *
 * The transcript is a list of rows at some level above `end`. It is the level whose later rows say the most.
 */
export function discoverReply(
  end: Text,
  next: Node | undefined,
  composer: HTMLElement | undefined,
): DiscoveredReply | undefined {
  let best: { rows: HTMLElement[]; weight: number } | undefined;
  for (const ancestor of ancestorsOf(end)) {
    if (ancestor === document.body || [composer, next].some((bound) => bound && contains(ancestor, bound))) break;
    const rows = siblingsAfter(ancestor, [composer, next]);
    const weight = rows.reduce((sum, row) => sum + weightOf(row), 0);
    if (weight > (best?.weight ?? 0)) best = { rows, weight };
    if (best && scrolls(ancestor.parentElement)) break;
  }
  if (!best) return undefined;
  const rows = best.rows.slice(best.rows.findLastIndex((row) => weightOf(row) > 0));
  return rows[0] && { element: bodyOf(rows[0]), rows };
}

function siblingsAfter(element: HTMLElement, bounds: (Node | undefined)[]): HTMLElement[] {
  const siblings: HTMLElement[] = [];
  for (let it = element.nextElementSibling; it; it = it.nextElementSibling) {
    const sibling = it as HTMLElement;
    const reaches = (bound: Node) => contains(sibling, bound) || (precedes(element, bound) && precedes(bound, sibling));
    if (bounds.some((bound) => bound && reaches(bound))) break;
    if (!sibling.localName.startsWith("codedrop-")) siblings.push(sibling);
  }
  return siblings;
}

/** How much a row looks like a reply: 0 for not at all, and most if it has code. */
function weightOf(row: HTMLElement): number {
  if (getComputedStyle(row).display === "none") return 0;
  const blocks = markdownIn(row, NOT_A_MESSAGE);
  const { length } = textIn(row, NOT_A_MESSAGE).trim();
  if (blocks.some((block) => block.matches(CODE))) return 1_000_000 + length;
  if (blocks.length > 0) return 1000 + length;
  return plainTextIn(row) ? Math.min(length, 1000) : 0;
}

function markdownIn(row: HTMLElement, skip: string): HTMLElement[] {
  return findAll(row, MARKDOWN, skip).filter((block) => {
    const text = textIn(block, skip).trim();
    return text !== "" && !TIME_OF_DAY.test(text);
  });
}

/** The element with the text of a reply that the page does not render. */
function plainTextIn(row: HTMLElement): HTMLElement | undefined {
  const [longest] = textNodesIn(row, NOT_A_MESSAGE).sort((a, b) => b.data.trim().length - a.data.trim().length);
  const text = longest?.data.trim() ?? "";
  const isSentence = text.length >= MIN_PLAIN_CHARS || /[.!?。！？]$/.test(text);
  return (isSentence && !TIME_OF_DAY.test(text) && longest?.parentElement) || undefined;
}

function bodyOf(row: HTMLElement): HTMLElement {
  const blocks = markdownIn(row, `${NOT_A_MESSAGE}, ${THINKING}`);
  const first = blocks[0];
  const last = blocks.at(-1);
  if (!first || !last) return plainTextIn(row) ?? row;
  const around = commonAncestor(first, last);
  return around && contains(row, around) ? around : row;
}

function scrolls(element: Element | null): boolean {
  return !!element && ["auto", "scroll"].includes(getComputedStyle(element).overflowY);
}
