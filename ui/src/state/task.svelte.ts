import type { Failure } from "../generated/engine";
import { refreshAll } from "../ipc/events";
import { asFailure } from "../ipc/failure";

/** Something that the user starts from a form, which shows its failure in place. It runs once at a time. */
export class Task {
  busy = $state(false);
  error = $state.raw<Failure>();

  /** Says whether `work` succeeded. */
  async run(work: () => Promise<unknown>): Promise<boolean> {
    if (this.busy) return false;
    this.busy = true;
    try {
      await work();
      this.error = undefined;
      return true;
    } catch (thrown) {
      this.error = asFailure(thrown);
      return false;
    } finally {
      this.busy = false;
      refreshAll();
    }
  }
}
