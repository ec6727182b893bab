import type { Chunk } from "./records";

/** What the page sent: text, bytes, or the text fields of a form. */
export type Body = Chunk | string[];

/** What the observer, in the page's own world, tells the content script. `request` numbers the page's requests. */
export type Signal =
  /** A request began. Without `request`, a frame went out on a socket. */
  | { type: "sent"; request?: number; url: string; body: Body }
  | { type: "data"; request: number; chunk: Chunk }
  /** `closed` is false when the request was aborted or its connection broke. */
  | { type: "end"; request: number; status: number; closed: boolean; retryAfter?: string | null }
  /** A frame came in on a socket. */
  | { type: "frame"; url: string; text: string };

const EVENT = "codedrop:stream";

/** Gives whether a listener asked for the request's response. */
export function emit(signal: Signal): boolean {
  return !document.dispatchEvent(new CustomEvent(EVENT, { detail: signal, cancelable: true }));
}

/** A listener returns true from a `sent` signal to be given that request's response. No other is copied. */
export function onSignal(listener: (signal: Signal) => unknown): void {
  document.addEventListener(EVENT, (event) => {
    const { detail } = event as CustomEvent<Signal | null>;
    // Firefox shows the page's objects through a wrapper, so the content script needs a copy of its own.
    if (detail && listener(import.meta.env?.FIREFOX ? structuredClone(detail) : detail) === true)
      event.preventDefault();
  });
}
