// Ticks named by content and not by position, so that they stay right when a diff is made again.

import type { DiffLine, Hunk } from "../generated/engine";

/** A file of which something is left out: all of it, unless `hunks` tells of each hunk. */
export interface SavedFile {
  path: string;
  hunks?: SavedHunk[];
}

/** A hunk's tick. The hunk is named by hashes, so that what is stored is small and quotes no file. */
export interface SavedHunk {
  /** Names its added and removed lines. */
  change: number;
  /** Names all its lines, which tells the same change in two places apart. */
  place: number;
  ticked: boolean;
}

/** Hashes lines by FNV-1a, since the platform's own digests are asynchronous. */
function hash(lines: DiffLine[]): number {
  const text = lines.map(({ kind, text }) => `${kind} ${text}\n`).join("");
  let value = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return value;
}

export function markHunks(hunks: Hunk[], isTicked: (number: number) => boolean): SavedHunk[] {
  return hunks.map(({ lines }, number) => ({
    change: hash(lines.filter(({ kind }) => kind !== "context")),
    place: hash(lines),
    ticked: isTicked(number),
  }));
}

function groupBy(hunks: SavedHunk[], key: "change" | "place"): Map<number, SavedHunk[]> {
  const groups = new Map<number, SavedHunk[]>();
  for (const hunk of hunks) {
    const group = groups.get(hunk[key]) ?? [];
    group.push(hunk);
    groups.set(hunk[key], group);
  }
  return groups;
}

/**
 * Gives the numbers of the hunks to leave unticked. A hunk keeps its tick only if it is surely one that the user left
 * ticked: after a save by hand, a declined hunk may have joined its neighbour, split in two or changed its text.
 */
export function untickedHunks(hunks: Hunk[], saved: SavedHunk[]): number[] {
  const declinedChanges = new Set(saved.filter(({ ticked }) => !ticked).map(({ change }) => change));
  const knownChanges = new Set(saved.map(({ change }) => change));
  const present = markHunks(hunks, () => false);
  for (const hunk of present) hunk.ticked = knownChanges.has(hunk.change) && !declinedChanges.has(hunk.change);

  // A change that was ticked in one place and declined in another goes by its surroundings, and then by its order.
  const savedByPlace = groupBy(saved, "place");
  for (const [place, alike] of groupBy(present, "place")) {
    const before = savedByPlace.get(place);
    if (before?.length !== alike.length) continue;
    for (const [index, hunk] of alike.entries()) hunk.ticked = before[index]?.ticked === true;
  }
  return present.flatMap(({ ticked }, number) => (ticked ? [] : number));
}
