/**
 * Every message of ours holds a marker that no other has. Finding it in the transcript needs no selector,
 * and it names the message that a reply answers.
 */

export const MARKER_OPENINGS = ["[Tool Result", "[CodeDrop "];

/** A composer that writes Markdown may put a backslash before any punctuation. */
const MARKER =
  /\[Tool Result\\?\] turn (?:[^\W_]|\\?[-_])+|\[CodeDrop (?:conversation|request|end) (?:[^\W_]|\\?[-_])+\\?\]/g;

export const resultMarker = (turn: string) => `[Tool Result] turn ${turn}`;
export const openingMarker = (conversation: string) => `[CodeDrop conversation ${conversation}]`;
export const newRequestMarker = () => `[CodeDrop request ${randomName()}]`;

/** The last line of a message with `marker`. Only a result's marker stands at the start, and needs a partner. */
export function closingMarker(marker: string): string {
  return marker.endsWith("]") ? marker : `[CodeDrop end ${marker.slice(resultMarker("").length)}]`;
}

/** The marker of the message whose last line is `closing`, if that is a closing marker. */
export function closedBy(closing: string): string | undefined {
  const turn = /^\[CodeDrop end (.+)\]$/.exec(closing)?.[1];
  if (turn) return resultMarker(turn);
  return closing.endsWith("]") ? closing : undefined;
}

/** What a further reply to the message with `marker` answers. The engine takes one page reply for each such name. */
export const answerAgain = (marker: string) => `${marker}#${randomName()}`;

export const answeredMarker = (answers: string | null) => answers?.split("#")[0];

/** A page that is served without TLS has no `crypto.randomUUID`. */
export function randomName(): string {
  return [...crypto.getRandomValues(new Uint8Array(4))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function markersIn(text: string): string[] {
  return (text.match(MARKER) ?? []).map((marker) => marker.replaceAll("\\", ""));
}

/** Whether `text` is a message of ours, as opposed to one that quotes a marker. */
export function isOwnMessage(text: string): boolean {
  const trimmed = text.trim();
  return markersIn(trimmed).some((marker) =>
    marker.endsWith("]") ? trimmed.endsWith(marker) : trimmed.startsWith(marker),
  );
}
