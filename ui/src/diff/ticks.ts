import { SvelteMap, SvelteSet } from "svelte/reactivity";
import type { Declined, FileDiff } from "../generated/engine";

export interface TickOptions {
  /** Which files have a tick. */
  offered?: (file: FileDiff) => boolean;
  hunks?: boolean;
  ondecline?: () => void;
}

/** The user's choice among files and hunks. All start ticked. */
export class Ticks {
  readonly #files = new SvelteSet<number>();
  /** The unticked hunks of files that are partly ticked. */
  readonly #hunks = new SvelteMap<number, number[]>();

  constructor(
    private readonly diffs: FileDiff[],
    private readonly options: TickOptions = {},
  ) {}

  offersFile = (file: FileDiff) => this.options.offered?.(file) ?? true;

  offersHunks = (file: FileDiff) => Boolean(this.options.hunks) && file.divisible;

  file = (at: number): boolean | "mixed" => (this.#hunks.has(at) ? "mixed" : !this.#files.has(at));

  hunk = (at: number, number: number) => !this.#files.has(at) && !this.#hunks.get(at)?.includes(number);

  get all(): boolean {
    return this.#files.size === 0 && this.#hunks.size === 0;
  }

  get none(): boolean {
    return this.#files.size === this.diffs.length;
  }

  /** Files of one group depend on one another, so they move together. */
  setFile(at: number, ticked: boolean): void {
    this.diffs.forEach((file, index) => {
      if (file.group !== this.diffs[at]?.group || !this.offersFile(file)) return;
      this.#hunks.delete(index);
      if (ticked) this.#files.delete(index);
      else this.#files.add(index);
    });
    if (!ticked) this.options.ondecline?.();
  }

  setHunk(at: number, number: number, ticked: boolean): void {
    const numbers = [...(this.diffs[at]?.hunks.keys() ?? [])];
    const unticked = numbers.filter((other) => !(other === number ? ticked : this.hunk(at, other)));
    if (unticked.length === numbers.length) return this.setFile(at, false);
    if (this.#files.has(at)) this.setFile(at, true);
    if (unticked.length > 0) this.#hunks.set(at, unticked);
    else this.#hunks.delete(at);
    if (!ticked) this.options.ondecline?.();
  }

  declined(): Declined {
    const hunks = [...this.#hunks].flatMap(([at, numbers]) => numbers.map((number): [number, number] => [at, number]));
    return { files: [...this.#files], hunks };
  }
}
