/**
 * Every message of ours holds a marker that no other has. Finding it in the transcript needs no selector,
 * and it names the message that a reply answers.
 */

export const MARKER_OPENINGS = ["[Tool Result", "[CodeDrop "];

/** A composer that writes Markdown may put a backslash before any punctuation. */
const MARKER =
  /\[Tool Result\\?\] turn (?:[^\W_]|\\?[-_])+|\[CodeDrop (?:conversation|request) (?:[^\W_]|\\?[-_])+\\?\]/g;

export const resultMarker = (turn: string) => `[Tool Result] turn ${turn}`;
export const openingMarker = (conversation: string) => `[CodeDrop conversation ${conversation}]`;
export const newRequestMarker = () => `[CodeDrop request ${crypto.randomUUID().slice(0, 8)}]`;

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
