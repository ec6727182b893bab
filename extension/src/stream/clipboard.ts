/**
 * Takes what a page's Copy button copies, and keeps it off the user's clipboard.
 *
 * `offerCopies` runs in the page's own world, and `copyWith` in the content script. They talk by events.
 */

const CATCH_EVENT = "codedrop:catch-copy";
const COPIED_EVENT = "codedrop:copied";
const COPY_TIMEOUT_MS = 3000;
/** A page may copy long after the click, so the clipboard is guarded until it has, or until the user acts. */
const USER_ACTS = ["pointerdown", "keydown"];

/** Presses `button` and gives the text that the page copies. It presses nothing unless the clipboard is guarded. */
export async function copyWith(button: HTMLElement, sleep: (ms: number) => Promise<void>): Promise<string | undefined> {
  const isGuarded = !document.dispatchEvent(new Event(CATCH_EVENT, { cancelable: true }));
  if (!isGuarded) return undefined;
  const done = new AbortController();
  const copied = new Promise<unknown>((resolve) => {
    document.addEventListener(COPIED_EVENT, (event) => resolve((event as CustomEvent).detail), { signal: done.signal });
  });
  button.click();
  const text = await Promise.race([copied, sleep(COPY_TIMEOUT_MS)]);
  done.abort();
  return typeof text === "string" ? text : undefined;
}

export function offerCopies(): void {
  let restore: (() => void) | undefined;
  const release = (): void => {
    restore?.();
    restore = undefined;
  };
  const take = (text: string): void => {
    // A page may copy twice in one go, in two ways.
    const current = restore;
    setTimeout(() => current === restore && release());
    document.dispatchEvent(new CustomEvent(COPIED_EVENT, { detail: text }));
  };
  document.addEventListener(CATCH_EVENT, (event) => {
    release();
    restore = divertClipboard(take);
    event.preventDefault();
  });
  for (const type of USER_ACTS) addEventListener(type, (event) => event.isTrusted && release(), true);
}

/** Sends every way of copying to `take`. Gives the function that undoes this. */
function divertClipboard(take: (text: string) => void): () => void {
  const writers = {
    writeText: async (text: string): Promise<void> => take(String(text)),
    async write(items: ClipboardItem[]): Promise<void> {
      const item = items.find(({ types }) => types.includes("text/plain"));
      take(item ? await (await item.getType("text/plain")).text() : "");
    },
  };
  const { execCommand } = document;
  function execOrTake(this: Document, ...args: Parameters<Document["execCommand"]>): boolean {
    if (args[0].toLowerCase() !== "copy") return execCommand.apply(this, args);
    take(textForCopyCommand());
    return true;
  }
  // A page that is served without TLS has no `navigator.clipboard`.
  const undo = [
    navigator.clipboard ? override(navigator.clipboard, writers) : override(navigator, { clipboard: writers }),
    override(document, { execCommand: execOrTake }),
  ];
  return () => {
    for (const step of undo) step();
  };
}

/** What `execCommand("copy")` would copy: what the page's `copy` listener supplies, or else the selection. */
function textForCopyCommand(): string {
  const active = document.activeElement;
  const isField = active instanceof HTMLTextAreaElement || active instanceof HTMLInputElement;
  const selected = isField ? active.value.slice(active.selectionStart ?? 0, active.selectionEnd ?? 0) : "";
  const event = new ClipboardEvent("copy", { clipboardData: new DataTransfer(), bubbles: true, cancelable: true });
  (selected ? active : (getSelection()?.anchorNode ?? document.body))?.dispatchEvent(event);
  return event.clipboardData?.getData("text/plain") || selected || String(getSelection());
}

function override(target: object, values: Record<string, unknown>): () => void {
  const before = Object.getOwnPropertyDescriptors(target);
  for (const [name, value] of Object.entries(values)) {
    Object.defineProperty(target, name, { value, configurable: true, writable: true });
  }
  return () => {
    for (const name of Object.keys(values)) {
      const descriptor = before[name];
      if (descriptor) Object.defineProperty(target, name, descriptor);
      else Reflect.deleteProperty(target, name);
    }
  };
}
