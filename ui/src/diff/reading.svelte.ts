import { SvelteMap, SvelteSet } from "svelte/reactivity";
import type { DiffLine, FileDiff } from "../generated/engine";
import { linesOf, withContext, type Context } from "./context";
import { lineId } from "./items";
import { hashLines } from "./saved-ticks";
import { ignoringWhitespace } from "./whitespace";

const CONTEXT_STEP = 10;

/** Where the user is in a diff: how far down which file, and how many pixels past that. */
export interface Place {
  path: string;
  at: number;
  depth: number;
  pixels: number;
}

const names = new WeakMap<FileDiff, string>();

/** Names a file by its path and its change, so that one which has changed since is open and not viewed again. */
function nameOf(file: FileDiff): string {
  const changed = () => file.hunks.flatMap(({ lines }) => lines.filter(({ kind }) => kind !== "context"));
  const name = names.get(file) ?? `${file.action} ${hashLines(changed())} ${file.path}`;
  names.set(file, name);
  return name;
}

/** How the user has arranged a diff to read it. It names files by content, so it can outlive one revision. */
export class Reading {
  /** Never remembered, so that no diff opens with changes hidden. */
  ignoresWhitespace = $state(false);
  place: Place | undefined;
  readonly #viewed: SvelteSet<string>;
  readonly #collapsed: SvelteSet<string>;
  readonly #unfolded = new SvelteSet<string>();
  readonly #contexts = new SvelteMap<FileDiff, Context>();

  /** `onviewed` hears the new form of `viewed`. */
  constructor(
    viewed: string[] = [],
    private readonly onviewed?: (viewed: string[]) => void,
  ) {
    this.#viewed = new SvelteSet(viewed);
    this.#collapsed = new SvelteSet(viewed);
  }

  isViewed = (file: FileDiff) => this.#viewed.size > 0 && this.#viewed.has(nameOf(file));

  isCollapsed = (file: FileDiff) => this.#collapsed.size > 0 && this.#collapsed.has(nameOf(file));

  isUnfolded = (file: FileDiff, line: DiffLine) => this.#unfolded.has(`${lineId(line)} ${file.path}`);

  contextOf = (file: FileDiff) => this.#contexts.get(file);

  setViewed(file: FileDiff, viewed: boolean): void {
    this.#viewed[viewed ? "add" : "delete"](nameOf(file));
    this.setCollapsed(file, viewed);
    this.onviewed?.([...this.#viewed]);
  }

  setCollapsed(file: FileDiff, collapsed: boolean): void {
    this.#collapsed[collapsed ? "add" : "delete"](nameOf(file));
  }

  unfold(file: FileDiff, line: DiffLine): void {
    this.#unfolded.add(`${lineId(line)} ${file.path}`);
  }

  /** `load` gives the file's new text, and is called once. */
  async widen(file: FileDiff, number: number, load: () => Promise<string>): Promise<void> {
    const lines = this.#contexts.get(file)?.lines ?? linesOf(await load());
    const more = this.#contexts.get(file)?.more ?? {};
    this.#contexts.set(file, { lines, more: { ...more, [number]: (more[number] ?? 0) + CONTEXT_STEP } });
  }

  /** The file with its hunks as they are shown. They keep their numbers. */
  arranged(file: FileDiff): FileDiff {
    const context = this.#contexts.get(file);
    if (!context && !this.ignoresWhitespace) return file;
    const hunks = context ? withContext(file.hunks, context) : file.hunks;
    return { ...file, hunks: this.ignoresWhitespace ? hunks.map(ignoringWhitespace) : hunks };
  }
}
