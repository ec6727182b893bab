import { linesOf } from "./text";
import { editCommand, isUsers } from "./typing";

interface Way {
  /** How many lines go in before the page gets a turn. */
  batch: number;
  insert(composer: HTMLElement, lines: string[], isFirst: boolean): void;
}

/** ProseMirror reads changes to its elements back into its document, at little cost and with no need of the focus. */
const AS_PARAGRAPHS: Way = {
  batch: 200,
  insert(composer, lines, isFirst) {
    const paragraphs = lines.map((line) => {
      const paragraph = document.createElement("p");
      paragraph.append(line || document.createElement("br"));
      return paragraph;
    });
    if (isFirst) composer.replaceChildren(...paragraphs);
    else composer.append(...paragraphs);
  },
};

/** Any editor takes typing, but each line costs a layout. */
const AS_TYPING: Way = {
  batch: 25,
  insert(composer, lines, isFirst) {
    if (isFirst) return setComposer(composer, lines.join("\n"));
    if (!select(composer)) return;
    getSelection()?.collapseToEnd();
    editCommand("insertText", `\n${lines.join("\n")}`);
  },
};

const AS_VALUE: Way = { batch: Infinity, insert: (composer, lines) => setComposer(composer, lines.join("\n")) };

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
    if (!isUsers(event)) return;
    typed.abort();
    setComposer(composer, fallback);
  };
  for (const type of INTERRUPTIONS) addEventListener(type, interrupt, { capture: true, signal: typed.signal });
  try {
    const lines = typeable(text).split("\n");
    for (const { batch, insert } of waysInto(composer)) {
      for (let start = 0; start < lines.length; start += batch) {
        insert(composer, lines.slice(start, start + batch), start === 0);
        await nextTask();
        if (typed.signal.aborted) return "interrupted";
      }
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
  if (readComposer(composer) !== "") editCommand("delete");
  if (text) editCommand("insertText", text);
}

function waysInto(composer: HTMLElement): Way[] {
  if (composer instanceof HTMLTextAreaElement) return [AS_VALUE];
  return composer.matches(".ProseMirror") ? [AS_PARAGRAPHS, AS_TYPING] : [AS_TYPING];
}

/** Selects all of the composer. Commands act wherever the selection is, so they must not run if this fails. */
function select(composer: HTMLElement): boolean {
  composer.focus({ preventScroll: true });
  getSelection()?.selectAllChildren(composer);
  return document.activeElement === composer;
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
