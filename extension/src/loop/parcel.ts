/**
 * Puts a message in a form that the site's composer does not alter, and judges whether it did.
 *
 * - `plain`: as it is.
 * - `code`: the same text, with fenced blocks as the editor's own code blocks.
 * - `file`: as an attachment.
 * - `spaces`: with the tabs, blank lines and spare spaces in fenced blocks percent-encoded.
 * - `encoded`: with their line breaks and Markdown's punctuation encoded as well.
 */
import { partsOf, writePart } from "../fences";
import { FORMS, type Form } from "../preferences";
import type { Alteration } from "./chat";
import { closingMarker } from "./markers";

const FRAGILE_SPACES = /[%\t]|[^\S\n ]|^ | $| (?= )|\n(?=\n)|^\n|\n$/gm;
const FRAGILE = /[%\\`*_{}[\]<>&#~|$!:@+="'-]|[^\S ]|^ | $| (?= )|\.(?=\S)/g;
const FRAGILE_IN_ONE_LINE = /%|[^\S ]| (?= )/g;
/** A longer correction would crowd out the message that it goes with. */
const MAX_CORRECTION_CHARS = 24_000;

const DECODE = "%09 is a tab, %0A a line break, %20 a space and %25 a percent sign. Write your own calls unencoded.";
const BLOCKS_ARE_ENCODED = `This chat page alters some characters, so fenced text here is percent-encoded: ${DECODE}`;
const ALL_IS_ENCODED = `This chat page takes only one line, so this message is percent-encoded: ${DECODE}`;
const WAS_ALTERED = "This chat page altered file text in my last message. Do not edit from that copy.";

const percentEncoded = (text: string, fragile: RegExp): string =>
  text.replace(fragile, (char) =>
    [...new TextEncoder().encode(char)].map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`).join(""),
  );

/** Adds paragraphs to a message, in front of its closing marker. With `close`, a result gets such a marker too. */
export function extended(
  text: string,
  marker: string,
  paragraphs: (string | false | undefined)[],
  close = false,
): string {
  const closing = closingMarker(marker);
  const isClosed = text.trimEnd().endsWith(closing);
  const added = paragraphs.filter((paragraph) => !!paragraph);
  if (added.length === 0 && (isClosed || !close)) return text;
  const body = isClosed ? text.trimEnd().slice(0, -closing.length) : text;
  return [body.trimEnd(), ...added, (isClosed || close) && closing].filter(Boolean).join("\n\n");
}

export function hasBlocks(text: string): boolean {
  return partsOf(text).some(({ fences }) => fences);
}

export function inForm(text: string, marker: string, form: Form): string {
  if ((form !== "spaces" && form !== "encoded") || !hasBlocks(text)) return text;
  const fragile = form === "spaces" ? FRAGILE_SPACES : FRAGILE;
  const parts = partsOf(text).map((part) =>
    writePart(part.fences && !isExample(part.text) ? { ...part, text: percentEncoded(part.text, fragile) } : part),
  );
  return extended(parts.join("\n"), marker, [BLOCKS_ARE_ENCODED]);
}

/** The message for a composer that holds a single line. */
export function inOneLine(text: string, marker: string): string {
  const closing = closingMarker(marker);
  const body = extended(text, marker, [], true).trimEnd().slice(0, -closing.length).trimEnd();
  return `${percentEncoded(body, FRAGILE_IN_ONE_LINE).replace(marker, `${marker} `)} ${ALL_IS_ENCODED} ${closing}`;
}

/** The short message that goes with a message sent as a file. */
export function coverNote(marker: string, fileName: string, draft: string): string {
  const note = `The message is in the attached file ${fileName}. Read all of it, and answer it as if it stood here.`;
  const isResult = closingMarker(marker) !== marker;
  return [isResult && marker, draft, note, !isResult && marker].filter(Boolean).join("\n\n");
}

export const fullTextNote = (fileName: string): string => `The attached file ${fileName} has these results uncut.`;

export const ASK_AGAIN =
  "This page was reloaded before your reply was complete, so none of its calls ran. Answer my last message again, in full.";

export const restartNote = (opening: string): string =>
  `This page was reloaded and has lost our chat. Go on from the above. Our chat began with this message:\n\n${opening}`;

export function correctionOf({ blocks }: Alteration): string | undefined {
  if (blocks.length === 0) return undefined;
  const exact = blocks.join("\n\n");
  if (exact.length > MAX_CORRECTION_CHARS) return `${WAS_ALTERED} Read each file again before you change it.`;
  return `${WAS_ALTERED} The exact text is:\n\n${exact}`;
}

/** The next form to try, of those that the page allows. */
export function formAfter(form: Form, possible: Partial<Record<Form, boolean>>): Form {
  return FORMS.slice(FORMS.indexOf(form) + 1).find((next) => possible[next]) ?? "encoded";
}

/**
 * Compares what a request carried with what was typed, which is `meant` in `form`.
 *
 * In the plain form any difference counts, since the composer would treat file text alike. In the others only fenced
 * text does.
 */
export function alterationOf(meant: string, typed: string, carried: string, form: Form) {
  const sent = carried.replaceAll("\r\n", "\n");
  if (sent.includes(typed.trim())) return undefined;
  const arrived = (text: string) => sent.includes(form === "encoded" ? text : `\n${text}\n`);
  const typedBlocks = partsOf(typed).filter(({ fences }) => fences);
  const parts = partsOf(meant);
  const blocks: string[] = [];
  for (const [index, part] of parts.entries()) {
    const text = part.fences && typedBlocks.shift()?.text;
    if (!text || isExample(part.text) || arrived(text)) continue;
    const heading = parts[index - 1]?.fences ? undefined : parts[index - 1]?.text.trimEnd().split("\n").at(-1);
    blocks.push([heading, writePart(part)].filter(Boolean).join("\n"));
  }
  if (blocks.length === 0 && form !== "plain") return undefined;
  const squashed = (text: string) => text.replace(/\s+/g, "");
  return { blocks, onlySpaces: squashed(sent).includes(squashed(typed)) };
}

/** The instructions' examples are no file's text, and the model must see them as it is to write them. */
function isExample(block: string): boolean {
  return /^(tool: \w+\n|<<<<<<< SEARCH\nstart\(\);\n|export const level = "info";$)/.test(block);
}
