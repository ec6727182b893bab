import { Ticks } from "../diff/ticks";
import type { RewindChoice, RewindPreview } from "../generated/engine";

/** What the user chooses while they look at the preview of an undo or a redo. */
export class RewindForm {
  force = $state(false);
  readonly ticks: Ticks;

  constructor(readonly preview: RewindPreview) {
    // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it never changes
    const duringCommand = new Set(preview.during_command);
    this.ticks = new Ticks(preview.files, { offered: (file) => duringCommand.has(file.path) });
  }

  setForce(force: boolean): void {
    this.force = force;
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
