import type { WireRecord } from "../stream/records";
import type { Reply } from "../stream/reply";
import type { Body } from "../stream/signal";

/** The page either asks for a `new` reply, or has the site `replay` or extend one that it began earlier. */
export type StreamKind = "new" | "replay";

/** A request, or a socket frame, that asks for a reply. */
export interface Ask {
  kind: StreamKind;
  /** The site's id for the chat, where the ask names it. */
  chatId?: string;
  /** Set if the reply will come on a channel. It tells this reply's records from others there, or is empty. */
  channelKey?: string;
}

/** A record is part of the response to the ask, or came on a channel, which carries other replies too. */
export type RecordSource = "body" | "channel";

/** What a site's records have said of one reply so far. A saved body is read with no ask, all of it as `body`. */
export interface Reading {
  /** Takes the next record, and gives whether it was about this reply. Any JSON may come. */
  take(record: WireRecord, source: RecordSource): boolean;
  /** The site has said that the reply is at its end. */
  readonly isOver: boolean;
  /** The reply comes on a channel, so the end of the body is not its end. */
  readonly usesChannel: boolean;
  /**
   * The reply's Markdown, without thinking or the echo of our message. It is `complete` only where the site says so,
   * and `unreadable` until a record has been understood. `closed` says that the server ended the body itself.
   */
  reply(closed: boolean): Reply;
}

/** How one site's replies travel. It is the only code that a site has; the rest is in its site file. */
export interface Decoder {
  /** What a request, or a frame that the page sends, asks for. */
  askOf(url: URL, body: Body): Ask | undefined;
  /** Whether a socket or a request carries replies that are asked for apart from it. */
  isChannel?(url: URL): boolean;
  read(ask: Ask | undefined): Reading;
}

export const UNREADABLE: Readonly<Reply> = { text: "", ending: "unreadable" };

/** Reads a site that has several formats, by whichever first understands a record. */
export function anyOf(...forms: Reading[]): Reading {
  let candidates = forms;
  return {
    take(record, source) {
      const taker = candidates.find((form) => form.take(record, source));
      if (taker) candidates = [taker];
      return !!taker;
    },
    get isOver() {
      return candidates.some((form) => form.isOver);
    },
    get usesChannel() {
      return candidates.some((form) => form.usesChannel);
    },
    reply: (closed) => candidates[0]?.reply(closed) ?? UNREADABLE,
  };
}

/** The kind of ask that goes to this path, if it is one of these. */
export function kindOfPath({ pathname }: URL, paths: Partial<Record<StreamKind, RegExp>>): StreamKind | undefined {
  return (["new", "replay"] as const).find((kind) => paths[kind]?.test(pathname));
}
