/** Hands a text file to the site, as a user does with its paper clip. */
import type { Site } from "../sites/site";
import { framesAround } from "./discover/composer";
import { findAll, textIn } from "./tree";
import { matchesOf } from "./visible";

const TAKES_TEXT = /^$|\*\/\*|text\/(plain|\*)|\.txt\b/i;
const PROGRESS = 'progress, [role="progressbar"], [aria-busy="true"], [class*="spin" i], [class*="uploading" i]';

/** Gives false if the page has no place for the file. Whether it took the file shows only later. */
export function attach(file: File, composer: HTMLElement, { attachment }: Site): boolean {
  const transfer = new DataTransfer();
  transfer.items.add(file);
  if (attachment?.by === "paste") {
    composer.dispatchEvent(new ClipboardEvent("paste", { clipboardData: transfer, bubbles: true, cancelable: true }));
    return true;
  }
  // On an unknown page, an input that is far from the composer may upload to something other than the chat.
  const nearby = framesAround(composer).flatMap((frame) => findAll(frame, "input"));
  const elsewhere = attachment ? matchesOf(document, "input") : [];
  const input = [...matchesOf(document, attachment?.input), ...nearby, ...elsewhere].find(takesText);
  if (!input) return false;
  input.files = transfer.files;
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
  return true;
}

function takesText(input: HTMLElement): input is HTMLInputElement {
  if (!(input instanceof HTMLInputElement)) return false;
  return input.type === "file" && !input.matches(":disabled, [webkitdirectory]") && TAKES_TEXT.test(input.accept);
}

/** Whether the page shows the file, outside any error notice, and nothing beside the composer is still at work. */
export function isAttached(name: string, composer: HTMLElement): boolean {
  const stem = name.replace(/\.txt$/, "");
  const isNamed = textIn(document.body, '[role="alert"], [class*="toast" i], [contenteditable], textarea').includes(
    stem,
  );
  const frame = framesAround(composer).at(-1);
  return isNamed && !(frame && findAll(frame, PROGRESS).some((sign) => sign.checkVisibility()));
}
