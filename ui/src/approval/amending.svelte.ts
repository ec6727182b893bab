import type { Amendment, ApprovalHead } from "../generated/engine";
import { ipc } from "../ipc/commands";
import type { Draft, Editing } from "../state/draft.svelte";
import { Task } from "../state/task.svelte";

/**
 * The user's editing of a step. What they type is in the draft until the engine has taken it, so neither a refusal nor
 * a closed window loses it.
 */
export class Amending {
  readonly task = new Task();

  constructor(
    private readonly head: ApprovalHead,
    private readonly draft: Draft,
  ) {}

  get editing(): Editing | null {
    return this.draft.fields.editing;
  }

  textOf = (path: string) => ipc.proposedText({ id: this.head.id, path });

  /** A text of the user's that was set aside comes back, for them to mend or to keep. */
  openFile(path: string, line: number): void {
    void this.task.run(async () => {
      const { text, set_aside } = await this.textOf(path);
      const wasSetAside = set_aside !== null;
      this.draft.change({ editing: { kind: "file", path, from: text, text: set_aside ?? text, line, wasSetAside } });
    });
  }

  openCommand(index: number, text: string): void {
    this.draft.change({ editing: { kind: "command", index, text } });
  }

  type = (text: string, line: number) => {
    const { editing } = this;
    if (editing)
      this.draft.change({ editing: editing.kind === "file" ? { ...editing, text, line } : { ...editing, text } });
  };

  close = () => {
    this.task.error = undefined;
    this.draft.change({ editing: null });
  };

  /** With `overrule`, the text replaces what has changed on disk in the meantime, and the next diff shows that. */
  finish = (overrule = false) =>
    void this.task.run(async () => {
      const { editing } = this;
      if (editing?.kind === "command") await this.#send({ kind: "command", index: editing.index, line: editing.text });
      if (editing?.kind === "file" && editing.text !== editing.from) {
        const from = overrule ? (await this.textOf(editing.path)).text : editing.from;
        await this.#send({ kind: "file", path: editing.path, from, to: editing.text });
      }
      // What was typed in the meantime has not been sent.
      if (this.editing === editing) this.close();
    });

  restore(amendment: Amendment): void {
    void this.task.run(() => this.#send(amendment));
  }

  #send(amendment: Amendment) {
    return ipc.answer({ id: this.head.id, revision: this.head.revision, answer: { kind: "edit", amendment } });
  }
}
