// Ticks named by content and not by position, so that they stay right when a diff is made again.

import type { DiffLine, Hunk } from "../generated/engine";

/** A file of which something is left out: all of it, unless `hunks` tells of each hunk. */
export interface SavedFile {
  path: string;
  hunks?: SavedHunk[];
  /** Its size on disk, with `hunks`. */
  size?: number | null;
}

/** A hunk's tick. The hunk is named by hashes, so that what is stored is small and quotes no file. */
export interface SavedHunk {
  /** Names its added and removed lines. */
  change: number;
  /** Names all its lines, which tells the same change in two places apart. */
  place: number;
  /** The first and the last of its lines on disk. */
  span?: [number, number];
  ticked: boolean;
}

/** Hashes lines by FNV-1a, since the platform's own digests are asynchronous. */
export function hashLines(lines: DiffLine[]): number {
  const text = lines.map(({ kind, text }) => `${kind} ${text}\n`).join("");
  let value = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return value;
}

function spanOf(lines: DiffLine[]): [number, number] {
  return [lines.find(({ old }) => old)?.old ?? 0, lines.findLast(({ old }) => old)?.old ?? 0];
}

const overlap = ({ span: a }: SavedHunk, { span: b }: SavedHunk) => !a || !b || (a[0] <= b[1] && b[0] <= a[1]);

export function markHunks(hunks: Hunk[], isTicked: (number: number) => boolean): SavedHunk[] {
  return hunks.map(({ lines }, number) => ({
    change: hashLines(lines.filter(({ kind }) => kind !== "context")),
    place: hashLines(lines),
    span: spanOf(lines),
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
 *
 * While the lines on disk have not moved, as when the user has edited the proposal, a new hunk is ticked unless it
 * reaches into a declined one.
 */
export function untickedHunks(hunks: Hunk[], saved: SavedHunk[], linesStayed: boolean): number[] {
  const declined = saved.filter(({ ticked }) => !ticked);
  const declinedChanges = new Set(declined.map(({ change }) => change));
  const knownChanges = new Set(saved.map(({ change }) => change));
  const present = markHunks(hunks, () => false);
  for (const hunk of present) {
    const isApart = () => linesStayed && !declined.some((other) => overlap(hunk, other));
    hunk.ticked = knownChanges.has(hunk.change) ? !declinedChanges.has(hunk.change) : isApart();
  }

  // A change that was ticked in one place and declined in another goes by its surroundings, and then by its order.
  const savedByPlace = groupBy(saved, "place");
  for (const [place, alike] of groupBy(present, "place")) {
    const before = savedByPlace.get(place);
    if (before?.length !== alike.length) continue;
    for (const [index, hunk] of alike.entries()) hunk.ticked = before[index]?.ticked === true;
  }
  return present.flatMap(({ ticked }, number) => (ticked ? [] : number));
}
