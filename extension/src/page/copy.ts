/** The Copy route: a reply's own Copy button gives the model's exact Markdown. */
import { partsOf } from "../fences";
import { isOwnMessage } from "../loop/markers";
import type { Selectors } from "../sites/site";
import { copyWith } from "../stream/clipboard";
import { IN_SHADOW } from "./controls";
import { buttonsIn, saysCopy } from "./discover/buttons";
import { codeBlocksOf, readCode, type RenderedCode } from "./markdown";
import type { ShownReply } from "./transcript";
import { ancestorsOf, contains, findAll, focused, precedes, textIn } from "./tree";
import { closest, matchesOf, visible } from "./visible";

const MAX_BUTTONS_TRIED = 3;
const MENU_TRIES = 20;
const MENU_POLL_MS = 50;
const HTML_ESCAPE = /&(lt|gt|amp|quot);/;
const MENU_ITEMS = '[role="menuitem"]';
/** A code block's wrapper has no more text than its language and its buttons' labels. */
const MAX_HEADER_CHARS = 40;

export interface Copied {
  text: string;
  /** Its code is what the page draws, as far as the page draws it. A site may rebuild the text that it copies. */
  agrees: boolean;
}

type Sleep = (ms: number) => Promise<void>;

/** The reply's Markdown, if a button gives it. Only a button that says Copy, or that a selector names, is pressed. */
export async function copyReply(reply: ShownReply, selectors: Selectors, sleep: Sleep): Promise<Copied | undefined> {
  const before = focused();
  const codes = codeBlocksOf(reply.element, reply.markup).map((block) => readCode(block, reply.markup));
  const buttons = [...(await openMenu(reply, selectors, sleep)), ...copyButtonsOf(reply, selectors)];
  try {
    for (const button of buttons.slice(0, MAX_BUTTONS_TRIED)) {
      const text = await copyWith(button, sleep);
      if (!text?.trim() || !isSourceOf(text, codes)) continue;
      const differing = codes.every(({ whole }) => whole) ? undrawnBlocks(text, reply) : [];
      const isEscaped = differing.some((block) => HTML_ESCAPE.test(block)) && !HTML_ESCAPE.test(textIn(reply.element));
      return isEscaped ? undefined : { text, agrees: differing.length === 0 };
    }
    return undefined;
  } finally {
    // Copying the old way selects text in a field of its own.
    if (before instanceof HTMLElement && focused() !== before) before.focus({ preventScroll: true });
  }
}

export function hasCopyButton(reply: ShownReply, selectors: Selectors): boolean {
  return !!firstFrom(reply, selectors.copyMenu) || copyButtonsOf(reply, selectors).length > 0;
}

/** The first match of `selector` that is in the reply or after it, outside its code blocks. */
export function firstFrom(reply: ShownReply, selector: string | undefined): HTMLElement | undefined {
  return allFrom(reply, selector)[0];
}

function allFrom(reply: ShownReply, selector: string | undefined): HTMLElement[] {
  const start = reply.rows?.[0] ?? reply.element;
  const blocks = codeBlocksOf(reply.element, reply.markup);
  const matches = selector?.startsWith(IN_SHADOW) ? findAll(document.body, selector) : matchesOf(document, selector);
  return matches.filter((found) => precedes(start, found) && !blocks.some((block) => block.contains(found)));
}

/** The buttons that may be the reply's Copy, likeliest first. */
function copyButtonsOf(reply: ShownReply, selectors: Selectors): HTMLElement[] {
  const blocks = codeBlocksOf(reply.element, reply.markup);
  const discovered = (reply.rows ?? rowsOf(reply, selectors))
    .flatMap((row) => buttonsIn(row))
    .filter((button) => saysCopy(button) && !blocks.some((block) => contains(block, button)))
    .filter((button) => !closest(button, reply.markup.selectors.thinking) || !contains(reply.element, button))
    .reverse();
  // A code block's Copy may be made just like the reply's.
  const named = selectors.copyMenu ? [] : allFrom(reply, selectors.copy);
  const selected = [named[0], named.find((button) => !isBesideCode(button, blocks))];
  const likely = discovered.filter((button) => !isBesideCode(button, blocks));
  return [...new Set([...selected, ...likely, ...discovered])].filter((button) => button !== undefined);
}

/** A reply that a selector found, and what stands right after it, since its buttons may be outside it. */
function rowsOf({ element }: ShownReply, { reply, request }: Selectors): HTMLElement[] {
  const next = element.nextElementSibling;
  const messages = [reply, request].filter(Boolean).join(", ");
  const isMessage = !next || closest(next, messages) === next || matchesOf(next, messages).length > 0;
  return isMessage ? [element] : [element, next as HTMLElement];
}

function isBesideCode(button: HTMLElement, blocks: HTMLElement[]): boolean {
  const wrapper = ancestorsOf(button).find((around) => blocks.some((block) => contains(around, block)));
  const [block, second] = blocks.filter((block) => wrapper && contains(wrapper, block));
  return !!wrapper && !!block && !second && textIn(wrapper).length - textIn(block).length < MAX_HEADER_CHARS;
}

/** Opens the menu in which the site keeps Copy, and gives that item. */
async function openMenu(reply: ShownReply, { copyMenu, copy }: Selectors, sleep: Sleep): Promise<HTMLElement[]> {
  const opener = firstFrom(reply, copyMenu);
  if (!opener) return [];
  opener.click();
  for (let tries = 0; tries < MENU_TRIES; tries++) {
    const named = findAll(document.body, MENU_ITEMS).filter(({ textContent }) => /markdown/i.test(textContent));
    const item = visible(copy).at(-1) ?? named.find(saysCopy);
    if (item) return [item];
    await sleep(MENU_POLL_MS);
  }
  return [];
}

/** Whether `text` is the Markdown of a reply with these blocks: not our message, one block's code, or plain text. */
function isSourceOf(text: string, codes: RenderedCode[]): boolean {
  if (isOwnMessage(text)) return false;
  const copied = squashed(text);
  const drawn = codes.map(({ source, whole }) => ({ source: squashed(source), whole })).filter(({ source }) => source);
  if (drawn.some(({ source, whole }) => (whole ? copied === source : copied.startsWith(source)))) return false;
  const hasFences = partsOf(text).some(({ fences }) => fences);
  return hasFences || !drawn.some(({ source }) => copied.includes(source));
}

/** The fenced blocks of `text` that the reply does not show. */
function undrawnBlocks(text: string, { element }: ShownReply): string[] {
  const drawn = squashed(textIn(element));
  return partsOf(text).flatMap((part) => (part.fences && !drawn.includes(squashed(part.text)) ? [part.text] : []));
}

const squashed = (text: string): string => text.replace(/\s+/g, "");
