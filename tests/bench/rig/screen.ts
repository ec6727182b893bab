import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { atEnd } from "./ending";

/** A line of a diff is taller than this many pixels. */
const ROW_STEP = 12;
/** A line of a diff is wider than this many pixels, and no badge of its colour is. */
const MIN_WIDTH = 300;

/** The X server's own pixels, which show what a person would see and cost the app nothing to read. */
export class Screen {
  readonly #file: number;
  readonly #start: number;
  readonly #height: number;
  readonly #row: Uint32Array;
  readonly #added: number;

  /** `folder` holds Xvfb's screen, in the XWD format. */
  constructor(folder: string) {
    this.#file = openSync(join(folder, "Xvfb_screen0"), "r");
    atEnd(() => closeSync(this.#file));
    const header = Buffer.alloc(100);
    readSync(this.#file, header, 0, header.length, 0);
    const headerBytes = header.readUInt32BE(0);
    const colours = header.readUInt32BE(76);
    const rowBytes = header.readUInt32BE(48);
    this.#start = headerBytes + colours * 12;
    this.#height = header.readUInt32BE(20);
    this.#row = new Uint32Array(rowBytes / 4);
    const tokens = readFileSync(join(import.meta.dirname, "../../../ui/src/styles/tokens.css"), "utf8");
    this.#added = parseInt(/--good-soft: #(\w{6})/.exec(tokens)?.[1] ?? "", 16);
  }

  showsAddedLine(): boolean {
    const row = this.#row;
    for (let y = 0; y < this.#height; y += ROW_STEP) {
      readSync(this.#file, row, 0, row.byteLength, this.#start + y * row.byteLength);
      let count = 0;
      for (let x = 0; x < row.length; x += 4) if (((row[x] ?? 0) & 0xffffff) === this.#added) count += 4;
      if (count >= MIN_WIDTH) return true;
    }
    return false;
  }

  /** The time from calling `cause` until an added line is painted. */
  async timeToDiff(cause: () => unknown): Promise<number> {
    if (this.showsAddedLine()) throw new Error("A diff is on the screen already.");
    const start = performance.now();
    const painted = async () => {
      while (!this.showsAddedLine()) {
        if (performance.now() - start > 60_000) throw new Error("No diff appeared on the screen.");
        await pause(5);
      }
      return performance.now() - start;
    };
    return (await Promise.all([cause(), painted()]))[1];
  }
}
