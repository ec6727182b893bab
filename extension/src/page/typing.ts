/** Typing that is this recent means that the user is still at it. */
const STILL_TYPING_MS = 1500;

/** Knows whether the user is typing anywhere in the page, with an input method too. */
export class Typing {
  private composing = false;
  private typedAt = -Infinity;

  constructor() {
    const on = (type: string, listener: (event: Event) => void) => addEventListener(type, listener, true);
    on("compositionstart", () => (this.composing = true));
    on("compositionend", () => (this.composing = false));
    on("focusout", () => (this.composing = false));
    // `execCommand` fires no `beforeinput`, so our own insertions do not count.
    on("beforeinput", (event) => event.isTrusted && (this.typedAt = performance.now()));
  }

  get active(): boolean {
    return this.composing || performance.now() - this.typedAt < STILL_TYPING_MS;
  }

  /** The user has handed their draft over. */
  finish(): void {
    this.typedAt = -Infinity;
  }
}
