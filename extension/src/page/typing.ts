/** Typing that is this recent means that the user is still at it. */
const STILL_TYPING_MS = 1500;

let commanding = false;

/** Edits the selection as the user would. */
export function editCommand(name: "insertText" | "delete", text?: string): void {
  commanding = true;
  try {
    document.execCommand(name, false, text);
  } finally {
    commanding = false;
  }
}

/** Whether the user caused an event. Firefox marks the events of an edit command as trusted too. */
export function isUsers(event: Event): boolean {
  return event.isTrusted && !commanding;
}

/** Knows whether the user is typing anywhere in the page, with an input method too. */
export class Typing {
  private composing = false;
  private typedAt = -Infinity;

  constructor() {
    const on = (type: string, listener: (event: Event) => void) => addEventListener(type, listener, true);
    on("compositionstart", () => (this.composing = true));
    on("compositionend", () => (this.composing = false));
    on("focusout", () => (this.composing = false));
    on("beforeinput", (event) => isUsers(event) && (this.typedAt = performance.now()));
  }

  get active(): boolean {
    return this.composing || performance.now() - this.typedAt < STILL_TYPING_MS;
  }

  /** The user has handed their draft over. */
  finish(): void {
    this.typedAt = -Infinity;
  }
}
