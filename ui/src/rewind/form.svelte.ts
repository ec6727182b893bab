import { untrack } from "svelte";
import { Ticks } from "../diff/ticks";
import type { RewindChoice, RewindPreview } from "../generated/engine";
import type { Draft } from "../state/draft.svelte";

/** What the user chooses while they look at the preview of an undo or a redo. */
export class RewindForm {
  readonly ticks: Ticks;

  constructor(
    readonly preview: RewindPreview,
    private readonly draft: Draft,
  ) {
    // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it never changes
    const duringCommand = new Set(preview.during_command);
    this.ticks = new Ticks(preview.files, {
      offered: (file) => duringCommand.has(file.path),
      saved: untrack(() => draft.fields.files),
      onchange: (files) => draft.change({ files }),
    });
  }

  /** Going ahead anyway holds only for the conflicts that the user saw. */
  get force(): boolean {
    return this.draft.fields.forced === this.preview.fingerprint;
  }

  setForce(force: boolean): void {
    this.draft.change({ forced: force ? this.preview.fingerprint : null });
  }

  get keep(): string[] {
    return this.ticks.declined().files.flatMap((at) => this.preview.files[at]?.path ?? []);
  }

  /** A file that is left as it is cannot conflict. */
  get conflicted(): boolean {
    const { keep } = this;
    return this.preview.conflicts.some((file) => !keep.includes(file.path));
  }

  get ready(): boolean {
    return (this.force || !this.conflicted) && (this.ticks.all || !this.ticks.none);
  }

  choice(): RewindChoice {
    return { force: this.force, keep: this.keep, fingerprint: this.preview.fingerprint };
  }
}
