import type { SavedFile } from "../diff/saved-ticks";
import type { Failure } from "../generated/engine";
import { asFailure } from "../ipc/failure";

/** What is typed in the editor and not yet laid over the step. `from` is the text that the editor opened on. */
export type Editing =
  | { kind: "file"; path: string; from: string; text: string; line: number; wasSetAside: boolean }
  | { kind: "command"; index: number; text: string };

/** A comment on a line. */
export interface LineComment {
  path: string;
  /** The line's `lineId`, and the hash of its text, by which it is found in a later revision. */
  id: number;
  hash: number;
  text: string;
}

/** The form in which the engine stores a draft. It outlives an upgrade, so fields may be added and never changed. */
export interface DraftFields {
  note: string;
  files: SavedFile[];
  /** The unticked commands, as `commandKeys` names them. */
  commands: string[];
  /** The fingerprint of the undo preview whose conflicts the user accepted. */
  forced: string | null;
  editing: Editing | null;
  comments: LineComment[];
  /** The viewed files, as `Reading` names them. */
  viewed: string[];
}

const EMPTY: DraftFields = { note: "", files: [], commands: [], forced: null, editing: null, comments: [], viewed: [] };

/**
 * What the user has ticked and typed on a question that they have not answered yet.
 *
 * It belongs to the question and not to one revision of it, so it names things by content. Each change goes to `keep`
 * at once, since the window may be closed and the app ended at any time. Only one call is under way at a time, so that
 * an older draft never overtakes a newer one.
 */
export class Draft {
  fields = $state.raw(EMPTY);
  /** Why the latest change could not be kept. */
  error = $state.raw<Failure>();
  /** Settles once every change so far has been passed to `keep`. */
  kept = Promise.resolve();

  constructor(
    stored: unknown = {},
    private readonly keep?: (fields: DraftFields) => Promise<unknown>,
  ) {
    this.fields = { ...EMPTY, ...(stored as Partial<DraftFields> | null) };
  }

  change(change: Partial<DraftFields>): void {
    const fields = { ...this.fields, ...change };
    this.fields = fields;
    this.kept = this.kept.then(() => this.#keepIfLatest(fields));
  }

  async #keepIfLatest(fields: DraftFields): Promise<void> {
    if (fields !== this.fields) return;
    try {
      await this.keep?.(fields);
      this.error = undefined;
    } catch (thrown) {
      const failure = asFailure(thrown);
      // A question that has been answered or withdrawn needs no draft.
      if (failure.code !== "not_found") this.error = failure;
    }
  }
}
