import { partsOf, writePart, type Part } from "../fences";
import { linesOf } from "./text";
import { focused } from "./tree";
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
    const paragraphs = lines.map(paragraphOf);
    if (isFirst) composer.replaceChildren(...paragraphs);
    else composer.append(...paragraphs);
  },
};

/** An editor that writes Markdown leaves the text of its own code blocks alone. */
const AS_CODE_BLOCKS: Way = {
  batch: Infinity,
  insert(composer, lines) {
    const elements = partsOf(lines.join("\n")).flatMap((part) =>
      needsCodeBlock(part) ? [codeBlockOf(part.text)] : writePart(part).split("\n").map(paragraphOf),
    );
    composer.replaceChildren(...elements);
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

const LEXICAL = "[data-lexical-editor]";

const INTERRUPTIONS = ["keydown", "compositionstart", "beforeinput", "paste"];

export type Insertion = "whole" | "interrupted" | "failed";

export function readComposer(composer: HTMLElement): string {
  return isField(composer) ? composer.value : linesOf(composer).replaceAll("\u00a0", " ");
}

export function mayHoldCodeBlocks(composer: HTMLElement): boolean {
  return composer.matches(".ProseMirror");
}

/** Whether the composer holds all of `text` and nothing else. */
export function holds(composer: HTMLElement, text: string): boolean {
  const comparable = (text: string) => typeable(text).replaceAll("\u00a0", " ").trim();
  const expected = composer.querySelector("pre") ? withoutCodeFences(typeable(text)) : text;
  return comparable(readComposer(composer)) === comparable(expected);
}

/**
 * Replaces what the composer holds with `text`. Unless all of it goes in, the composer is left holding `fallback`.
 *
 * A key that the user presses meanwhile ends the insertion, and lands after `fallback`. With `asCode`, fenced text goes
 * into the editor's own code blocks.
 */
export async function fillComposer(
  composer: HTMLElement,
  text: string,
  fallback: string,
  asCode = false,
): Promise<Insertion> {
  const hadFocus = focused();
  const typed = new AbortController();
  const interrupt = (event: Event) => {
    if (!isUsers(event)) return;
    typed.abort();
    setComposer(composer, fallback);
  };
  for (const type of INTERRUPTIONS) addEventListener(type, interrupt, { capture: true, signal: typed.signal });
  try {
    const lines = typeable(text).split("\n");
    for (const { batch, insert } of asCode ? [AS_CODE_BLOCKS] : waysInto(composer)) {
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
    if (!typed.signal.aborted && hadFocus instanceof HTMLElement) hadFocus.focus({ preventScroll: true });
    typed.abort();
  }
}

/** Replaces what the composer holds at once, for text of a draft's size. */
export function setComposer(composer: HTMLElement, text: string): void {
  if (isField(composer)) {
    // React ignores a value that is set through the element's own property.
    Reflect.set(Object.getPrototypeOf(composer), "value", typeable(text), composer);
    // Some pages take the value only on `change`, which a real click on Send causes.
    for (const type of ["input", "change"]) composer.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    return;
  }
  if (!select(composer)) return;
  if (composer.matches(LEXICAL)) return requestInput(composer, text);
  if (readComposer(composer) !== "") editCommand("delete");
  if (text) editCommand("insertText", text);
}

/** What stands before the caret: in an editor, only as far back as its text is in one piece. */
export function textBeforeCaret(composer: HTMLElement): string {
  if (isField(composer)) return composer.value.slice(0, composer.selectionStart ?? 0);
  const { focusNode, focusOffset } = getSelection() ?? {};
  return focusNode instanceof Text && composer.contains(focusNode) ? focusNode.data.slice(0, focusOffset) : "";
}

/** Types `text` over the last `length` characters of `textBeforeCaret`. */
export function replaceBeforeCaret(composer: HTMLElement, length: number, text: string): void {
  const end = textBeforeCaret(composer).length;
  const selection = getSelection();
  if (focused() !== composer || !selection?.focusNode || end < length) return;
  if (isField(composer)) composer.setSelectionRange(end - length, end);
  else selection.setBaseAndExtent(selection.focusNode, end - length, selection.focusNode, end);
  if (composer.matches(LEXICAL)) requestInput(composer, text);
  else editCommand("insertText", text);
}

/** Presses Enter in the composer, for a page that shows no Send button. */
export function pressEnter(composer: HTMLElement): void {
  const key = { key: "Enter", code: "Enter", keyCode: 13, which: 13, bubbles: true, cancelable: true, composed: true };
  const isUnhandled = composer.dispatchEvent(new KeyboardEvent("keydown", key));
  if (isUnhandled) composer.dispatchEvent(new KeyboardEvent("keypress", { ...key, charCode: 13 }));
  composer.dispatchEvent(new KeyboardEvent("keyup", key));
}

/** Lexical garbles what an edit command inserts, but replaces the selection itself when it is asked as typing asks. */
function requestInput(composer: HTMLElement, text: string): void {
  const input = text ? { inputType: "insertReplacementText", data: typeable(text) } : { inputType: "deleteByCut" };
  composer.dispatchEvent(new InputEvent("beforeinput", { ...input, bubbles: true, cancelable: true }));
}

function isField(composer: HTMLElement): composer is HTMLTextAreaElement | HTMLInputElement {
  return composer instanceof HTMLTextAreaElement || composer instanceof HTMLInputElement;
}

function paragraphOf(line: string): HTMLElement {
  const paragraph = document.createElement("p");
  paragraph.append(line || document.createElement("br"));
  return paragraph;
}

function codeBlockOf(text: string): HTMLElement {
  const block = document.createElement("pre");
  block.appendChild(document.createElement("code")).append(text);
  return block;
}

/** The editor chooses its own fences, so the example calls, which teach ours, stay as they are. */
function needsCodeBlock({ text, fences }: Part): boolean {
  return !!fences && text !== "" && !/codedrop$/.test(fences.open) && !text.startsWith("<<<<<<< SEARCH");
}

function withoutCodeFences(text: string): string {
  return partsOf(text)
    .map((part) => (needsCodeBlock(part) ? part.text : writePart(part)))
    .join("\n");
}

function waysInto(composer: HTMLElement): Way[] {
  if (isField(composer) || composer.matches(LEXICAL)) return [AS_VALUE];
  return composer.matches(".ProseMirror") ? [AS_PARAGRAPHS, AS_TYPING] : [AS_TYPING];
}

/** Selects all of the composer. Commands act wherever the selection is, so they must not run if this fails. */
function select(composer: HTMLElement): boolean {
  composer.focus({ preventScroll: true });
  getSelection()?.selectAllChildren(composer);
  return focused() === composer;
}

/** An editor holds neither carriage returns nor NUL. */
export function typeable(text: string): string {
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
