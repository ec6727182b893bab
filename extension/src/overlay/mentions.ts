import { get, writable } from "svelte/store";
import type { Loop } from "../loop/loop";
import { worker } from "../loop/worker";
import { replaceBeforeCaret, textBeforeCaret } from "../page/composer";
import { isUsers } from "../page/typing";

/** An `@` that is no part of an address, and what follows it. Chinese has no blank before it. */
const MENTION = /(?<![\w/\\@])[@＠]("[^"\n]*|[^\s"@＠]*)$/;
const MAX_MENTION_CHARS = 300;

export interface Offer {
  /** The mention as typed, with its sign. */
  typed: string;
  paths: string[];
  active: number;
}

/**
 * Completes the path after an `@` in the composer, which keeps the focus.
 *
 * The page can read the list, so only the user's own typing fetches one.
 */
export class Mentions {
  readonly offer = writable<Offer | undefined>();
  private wanted: string | undefined;
  private isFetching = false;

  constructor(private readonly loop: Loop) {
    const inComposer = (event: Event) => event.composedPath().some((it) => it === loop.controls.composer());
    // Some editors cancel `beforeinput` and make the change themselves, so that no `input` follows.
    const onTyping = (event: Event) => isUsers(event) && inComposer(event) && setTimeout(() => this.follow());
    for (const type of ["beforeinput", "compositionend"]) addEventListener(type, onTyping, true);
    addEventListener("keyup", (event) => get(this.offer) && onTyping(event), true);
    addEventListener("focusout", (event) => inComposer(event) && this.close(), true);
  }

  /** Gives whether the key was meant for the list. */
  takeKey({ key, altKey, ctrlKey, metaKey, shiftKey }: KeyboardEvent): boolean {
    const offer = get(this.offer);
    if (!offer || altKey || ctrlKey || metaKey || shiftKey) return false;
    const { paths, active, typed } = offer;
    const path = paths[active];
    const step = { ArrowDown: 1, ArrowUp: paths.length - 1 }[key];
    if (key === "Escape") this.close();
    else if (path === undefined) return false;
    else if (step !== undefined) this.offer.set({ ...offer, active: (active + step) % paths.length });
    else if (key === "Tab" || (key === "Enter" && typed.slice(1) !== path)) this.accept(path);
    else return false;
    return true;
  }

  accept(path: string): void {
    const composer = this.loop.controls.composer();
    const typed = this.typed();
    if (!composer || !typed) return this.close();
    const isFolder = path.endsWith("/");
    const quote = /\s/.test(path) ? '"' : "";
    replaceBeforeCaret(composer, typed.length, `@${quote}${path}${isFolder ? "" : `${quote} `}`);
    this.close();
    if (isFolder) setTimeout(() => this.follow());
  }

  close(): void {
    this.wanted = undefined;
    this.offer.set(undefined);
  }

  private typed(): string | undefined {
    const composer = this.loop.controls.composer();
    return composer && MENTION.exec(textBeforeCaret(composer).slice(-MAX_MENTION_CHARS))?.[0];
  }

  private follow(): void {
    const typed = get(this.loop.view)?.project ? this.typed() : undefined;
    if (!typed) return this.close();
    this.wanted = typed;
    if (!this.isFetching) void this.fetch();
  }

  /** Asks once at a time, since a large project takes longer to list than a letter to type. */
  private async fetch(): Promise<void> {
    this.isFetching = true;
    try {
      while (this.wanted !== undefined && this.wanted !== get(this.offer)?.typed) {
        const typed = this.wanted;
        const paths = await worker.completePath(this.loop.locator.openChat?.id, typed.slice(1));
        if (this.wanted === typed) this.offer.set({ typed, paths, active: 0 });
      }
    } catch {
      // The status line says what is wrong with the app, and an older one has no paths to give.
      this.close();
    } finally {
      this.isFetching = false;
    }
  }
}
