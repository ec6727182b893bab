import type { SocketItem, StreamKind } from "../decoders/decoder";
import type { Chunk } from "./reply";

/** What the observer, in the page's own world, tells the content script. `request` numbers the page's requests. */
export type Signal =
  | { type: "open"; request: number; kind: StreamKind; url: string; body: string }
  | { type: "data"; request: number; chunk: Chunk }
  /** `closed` is false when the request was aborted or its connection broke. */
  | { type: "end"; request: number; status: number; closed: boolean }
  | { type: "socket"; items: SocketItem[] };

const EVENT = "codedrop:stream";

export function emit(signal: Signal): void {
  document.dispatchEvent(new CustomEvent(EVENT, { detail: signal }));
}

export function onSignal(listener: (signal: Signal) => void): void {
  document.addEventListener(EVENT, (event) => {
    const { detail } = event as CustomEvent<Signal | null>;
    if (detail) listener(detail);
  });
}
