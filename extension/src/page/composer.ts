import { linesOf } from "./text";

/** Whole paragraphs go in at once. `insertText` costs a layout for every line, so its batches are small. */
const WAYS = [
  { lines: 200, insert: insertParagraphs },
  { lines: 25, insert: insertText },
];

const INTERRUPTIONS = ["keydown", "compositionstart", "beforeinput", "paste"];

export type Insertion = "whole" | "interrupted" | "failed";

export function readComposer(composer: HTMLElement): string {
  return composer instanceof HTMLTextAreaElement ? composer.value : linesOf(composer).replaceAll("\u00a0", " ");
}

/** Whether the composer holds all of `text` and nothing else. */
export function holds(composer: HTMLElement, text: string): boolean {
  const comparable = (text: string) => typeable(text).replaceAll("\u00a0", " ").trim();
  return comparable(readComposer(composer)) === comparable(text);
}

/**
 * Replaces what the composer holds with `text`. Unless all of it goes in, the composer is left holding `fallback`.
 *
 * A key that the user presses meanwhile ends the insertion, and lands after `fallback`.
 */
export async function fillComposer(composer: HTMLElement, text: string, fallback: string): Promise<Insertion> {
  const focused = document.activeElement;
  const typed = new AbortController();
  const interrupt = (event: Event) => {
    if (!event.isTrusted) return;
    typed.abort();
    setComposer(composer, fallback);
  };
  for (const type of INTERRUPTIONS) addEventListener(type, interrupt, { capture: true, signal: typed.signal });
  try {
    for (const way of WAYS) {
      if (composer instanceof HTMLTextAreaElement) setComposer(composer, text);
      else await insertInBatches(composer, typeable(text).split("\n"), way, typed.signal);
      await nextTask();
      if (typed.signal.aborted) return "interrupted";
      if (holds(composer, text)) return "whole";
    }
    setComposer(composer, fallback);
    return "failed";
  } finally {
    if (!typed.signal.aborted && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
    typed.abort();
  }
}

/** Replaces what the composer holds at once, for text of a draft's size. */
export function setComposer(composer: HTMLElement, text: string): void {
  if (composer instanceof HTMLTextAreaElement) {
    // React ignores a value that is set through the element's own property.
    Reflect.set(HTMLTextAreaElement.prototype, "value", typeable(text), composer);
    composer.dispatchEvent(new Event("input", { bubbles: true }));
    return;
  }
  if (!select(composer)) return;
  if (readComposer(composer) !== "") document.execCommand("delete");
  if (text) insertText(text.split("\n"));
}

async function insertInBatches(composer: HTMLElement, lines: string[], way: (typeof WAYS)[number], stop: AbortSignal) {
  setComposer(composer, "");
  for (let start = 0; start < lines.length; start += way.lines) {
    await nextTask();
    if (stop.aborted || !select(composer)) return;
    const last = composer.lastElementChild ?? composer;
    getSelection()?.collapse(last, last.childNodes.length);
    if (start > 0) document.execCommand("insertParagraph");
    way.insert(lines.slice(start, start + way.lines));
  }
}

/** Selects all of the composer. Commands act wherever the selection is, so they must not run if this fails. */
function select(composer: HTMLElement): boolean {
  composer.focus({ preventScroll: true });
  getSelection()?.selectAllChildren(composer);
  return document.activeElement === composer;
}

function insertParagraphs(lines: string[]): void {
  const paragraphs = lines.map((line) => {
    const paragraph = document.createElement("p");
    paragraph.style.whiteSpace = "pre-wrap";
    paragraph.append(line || document.createElement("br"));
    return paragraph.outerHTML;
  });
  document.execCommand("insertHTML", false, paragraphs.join(""));
}

function insertText(lines: string[]): void {
  document.execCommand("insertText", false, lines.join("\n"));
}

/** An editor holds neither carriage returns nor NUL. */
function typeable(text: string): string {
  return text.replace(/\r\n?/g, "\n").replaceAll("\0", "\ufffd");
}

/** Lets the page handle input and draw. Unlike a timer, a message is not held back in a hidden tab. */
function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve();
    port2.postMessage(null);
  });
}
