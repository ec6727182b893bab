import { SvelteMap, SvelteSet } from "svelte/reactivity";
import type { Declined, FileDiff } from "../generated/engine";
import { markHunks, untickedHunks, type SavedFile } from "./saved-ticks";

export interface TickOptions {
  /** Which files have a tick. */
  offered?: (file: FileDiff) => boolean;
  hunks?: boolean;
  /** What the user left out when they last saw these files, perhaps with other diffs. */
  saved?: SavedFile[];
  /** Hears each change that the user makes: all that is left out now, and whether that change unticked something. */
  onchange?: (saved: SavedFile[], declined: boolean) => void;
}

/** The user's choice among the files and hunks of one diff. All start ticked, but for what `saved` leaves out. */
export class Ticks {
  readonly #files = new SvelteSet<number>();
  /** The unticked hunks of files that are partly ticked. */
  readonly #hunks = new SvelteMap<number, Set<number>>();
  /** What was saved of files that this diff lacks. A later revision may have them again. */
  readonly #absent: SavedFile[];

  constructor(
    private readonly diffs: FileDiff[],
    private readonly options: TickOptions = {},
  ) {
    const saved = options.saved ?? [];
    const offered = new Set(diffs.filter(this.offersFile).map(({ path }) => path));
    this.#absent = saved.filter(({ path }) => !offered.has(path));
    this.#restore(new Map(saved.map((file) => [file.path, file])));
  }

  offersFile = (file: FileDiff) => this.options.offered?.(file) ?? true;

  offersHunks = (file: FileDiff) => Boolean(this.options.hunks) && file.divisible;

  file = (at: number): boolean | "mixed" => (this.#hunks.has(at) ? "mixed" : !this.#files.has(at));

  hunk = (at: number, number: number) => !this.#files.has(at) && !this.#hunks.get(at)?.has(number);

  get all(): boolean {
    return this.#files.size === 0 && this.#hunks.size === 0;
  }

  get none(): boolean {
    return this.#files.size === this.diffs.length;
  }

  setFile(at: number, ticked: boolean): void {
    this.#setGroups(new Set([this.diffs[at]?.group]), ticked);
    this.options.onchange?.(this.saved(), !ticked);
  }

  /** The state of all the ticks together. */
  get every(): boolean | "mixed" {
    return this.all || (this.diffs.some((file, at) => this.offersFile(file) && !this.#files.has(at)) && "mixed");
  }

  setEvery(ticked: boolean): void {
    this.#setGroups(new Set(this.diffs.map(({ group }) => group)), ticked);
    this.options.onchange?.(this.saved(), !ticked);
  }

  setHunk(at: number, number: number, ticked: boolean): void {
    const numbers = [...(this.diffs[at]?.hunks.keys() ?? [])];
    const unticked = numbers.filter((other) => !(other === number ? ticked : this.hunk(at, other)));
    if (unticked.length === numbers.length) return this.setFile(at, false);
    if (this.#files.has(at)) this.#setGroups(new Set([this.diffs[at]?.group]), true);
    if (unticked.length > 0) this.#hunks.set(at, new Set(unticked));
    else this.#hunks.delete(at);
    this.options.onchange?.(this.saved(), !ticked);
  }

  declined(): Declined {
    const hunks = [...this.#hunks].flatMap(([at, numbers]) => [...numbers].map((n): [number, number] => [at, n]));
    return { files: [...this.#files], hunks };
  }

  /** Files of one group depend on one another, so they move together. */
  #setGroups(groups: Set<number | undefined>, ticked: boolean): void {
    for (const [at, file] of this.diffs.entries()) {
      if (!groups.has(file.group) || !this.offersFile(file)) continue;
      this.#hunks.delete(at);
      if (ticked) this.#files.delete(at);
      else this.#files.add(at);
    }
  }

  #restore(saved: Map<string, SavedFile>): void {
    const untickedGroups = new Set<number>();
    for (const [at, file] of this.diffs.entries()) {
      const choice = saved.get(file.path);
      if (!choice || !this.offersFile(file)) continue;
      const linesStayed = choice.size !== undefined && choice.size === file.old_size;
      const unticked = this.offersHunks(file) && choice.hunks && untickedHunks(file.hunks, choice.hunks, linesStayed);
      if (!unticked || unticked.length === file.hunks.length) untickedGroups.add(file.group);
      else if (unticked.length > 0) this.#hunks.set(at, new Set(unticked));
    }
    this.#setGroups(untickedGroups, false);
  }

  /** All that is left out now. */
  saved(): SavedFile[] {
    const present = this.diffs.flatMap(({ path, hunks, old_size: size }, at): SavedFile[] => {
      if (this.#files.has(at)) return [{ path }];
      return this.#hunks.has(at) ? [{ path, size, hunks: markHunks(hunks, (number) => this.hunk(at, number)) }] : [];
    });
    return [...this.#absent, ...present];
  }
}
