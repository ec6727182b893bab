import { holdLock } from "./locks";
import { worker } from "./worker";

/** Keeps the browser from discarding or freezing the tab while its loop is at work. */
export class Awake {
  private isUndiscardable = false;
  private lock: PromiseWithResolvers<undefined> | undefined;

  keep(isAtWork: boolean): void {
    if (isAtWork && !this.lock) {
      // Chromium does not freeze a page that holds a Web Lock.
      this.lock = Promise.withResolvers();
      holdLock("codedrop:at-work", this.lock.promise);
    } else if (!isAtWork) {
      this.lock?.resolve(undefined);
      this.lock = undefined;
    }
    if (isAtWork === this.isUndiscardable) return;
    this.isUndiscardable = isAtWork;
    worker.keepLoaded(isAtWork).catch(() => (this.isUndiscardable = !isAtWork));
  }
}
