import type { Decoder } from "../stream/reply";

/** A request either asks for a `new` reply, or has the site `replay` or extend one that it began earlier. */
export type StreamKind = "new" | "replay";

/** A piece of a reply that came over a WebSocket. */
export interface SocketItem {
  topic: string;
  /** Items can repeat; equal ids are one item. */
  id: string | undefined;
  /** Event-stream text for the site's decoder. */
  text: string;
  last: boolean;
}

export interface Wire {
  /** The paths of the requests that are answered with a reply. */
  streams: Partial<Record<StreamKind, RegExp>>;
  decode: Decoder;
  /** The site's id for the chat, where a request names it. */
  chatIdOf?(url: URL, body: string): string | undefined;
  readSocket?(frame: string): SocketItem[];
}
