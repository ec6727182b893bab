// Paths for a narrow list. What they have in common is left out, so that the part which differs is not cut off.

export interface ShortPath {
  name: string;
  folder: string;
}

/** About how many Latin letters fit in the list. A Chinese character counts as two. */
const ROOM = 24;
const KEPT_START = 5;
const KEPT_BEFORE_DIFFERENCE = 4;

const widthOf = (text: string) => text.length + (text.match(/[\u2e80-\ud7a3\uff00-\uff60]/g)?.length ?? 0);

function sharedLength(a: string[], b: string[] = []): number {
  const differs = a.findIndex((part, index) => part !== b[index]);
  return differs < 0 ? a.length : differs;
}

/** For each of `texts`: how many of its first parts it has in common with the likest other one. */
function sharedStarts(texts: string[], split: (text: string) => string[]): Map<string, number> {
  const sorted = [...new Set(texts)].sort();
  const parts = sorted.map(split);
  const shared = (own: string[], index: number) =>
    Math.max(sharedLength(own, parts[index - 1]), sharedLength(own, parts[index + 1]));
  return new Map(parts.map((own, index) => [sorted[index] ?? "", shared(own, index)]));
}

function shortName(name: string, shared: number): string {
  const characters = [...name];
  const from = shared - KEPT_BEFORE_DIFFERENCE;
  if (widthOf(name) <= ROOM || from <= KEPT_START) return name;
  return `${characters.slice(0, KEPT_START).join("")}…${characters.slice(from).join("")}`;
}

/** Starts at the first folder that tells it from its namesakes. With none, it keeps the innermost ones. */
function shortFolder(folder: string, shared: number | undefined): string {
  const parts = folder.split("/");
  let from = 0;
  const limit = Math.min(shared ?? Infinity, parts.length - 1);
  while (from < limit && widthOf(parts.slice(from).join("/")) > ROOM) from++;
  return (from > 0 ? "…/" : "") + parts.slice(from).join("/");
}

export function shortPaths(paths: string[]): ShortPath[] {
  const whole = paths.map((path) => {
    const cut = path.lastIndexOf("/");
    return { name: path.slice(cut + 1), folder: path.slice(0, Math.max(cut, 0)) };
  });
  const names = sharedStarts(
    whole.map(({ name }) => name),
    (name) => [...name],
  );
  // With the name as its first part, a path shares a start only with its namesakes.
  const byName = ({ name, folder }: ShortPath) => `${name}/${folder}`;
  const folders = sharedStarts(whole.map(byName), (path) => path.split("/"));
  return whole.map((path) => {
    const shared = folders.get(byName(path)) ?? 0;
    return {
      name: shortName(path.name, names.get(path.name) ?? 0),
      folder: shortFolder(path.folder, shared > 0 ? shared - 1 : undefined),
    };
  });
}
