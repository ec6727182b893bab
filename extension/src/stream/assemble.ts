import { decoderOf } from "../decoders";
import type { Ask, Decoder, StreamKind } from "../decoders/decoder";
import type { Site } from "../sites/site";
import { Arrival } from "./arrival";
import { parseJson } from "./json";
import { RecordReader, type WireRecord } from "./records";
import type { Reply } from "./reply";
import { markedTexts } from "./sent";
import type { Signal } from "./signal";

/** A channel that brings nothing of a reply for this long has probably changed its format, so the page is read. */
const FIRST_RECORD_TIMEOUT_MS = 20_000;
/** A reply that a channel has begun is given up after this much silence. Thinking sends records too. */
const SILENCE_TIMEOUT_MS = 120_000;

/** One reply, from the moment that the page asks for it. */
export interface Stream {
  kind: StreamKind;
  /** The messages of ours that the request carried. */
  sent: string;
  chatId: string | undefined;
  /** The reply as far as it has come. */
  peek(): Reply;
  /** Ends it if it waits on a channel, for when the page may hear no more of it. */
  abandon(): void;
  ended: Promise<Reply>;
}

interface OpenStream {
  /** The request that asked for it. Without one, a socket frame did. */
  request: number | undefined;
  arrival: Arrival;
  resolve(reply: Reply): void;
  /** A channel has brought something of it. */
  heard: boolean;
  silence?: ReturnType<typeof setTimeout>;
}

/**
 * Puts the observer's signals together into streams.
 *
 * A stream opens when the page sends something that the site's decoder takes for an ask. It gets the response to that
 * request, and every record that comes on a channel while it is open: a socket, or a request that the page keeps
 * reopening. It ends when the decoder has seen the reply end, whether or not any of those have.
 */
export class Assembler {
  private readonly decoder: Decoder | undefined;
  private readonly streams = new Set<OpenStream>();
  private readonly channels = new Map<number, RecordReader>();

  constructor(
    site: Pick<Site, "decoder">,
    private readonly onStream: (stream: Stream) => void,
  ) {
    this.decoder = decoderOf(site);
  }

  /** Gives true for a request whose response it needs. */
  take(signal: Signal): boolean {
    if (!this.decoder) return false;
    if (signal.type === "sent") return this.takeSent(this.decoder, signal);
    if (signal.type === "frame") {
      const isAwaited = this.streams.size > 0 && this.decoder.isChannel?.(new URL(signal.url));
      if (isAwaited) this.takeFromChannel({ data: parseJson(signal.text) });
    } else {
      this.takeResponse(signal);
    }
    return false;
  }

  private takeSent(decoder: Decoder, { request, url, body }: Extract<Signal, { type: "sent" }>): boolean {
    const address = new URL(url);
    if (request !== undefined && decoder.isChannel?.(address)) {
      this.channels.set(request, new RecordReader((record) => this.takeFromChannel(record)));
      return true;
    }
    const ask = decoder.askOf(address, body);
    // On a socket, a message and the wish for its reply may be two frames.
    const isRepeat = request === undefined && [...this.streams].some((it) => it.request === undefined && !it.heard);
    if (!ask || isRepeat) return false;
    this.open(decoder, ask, request, markedTexts(body).join("\n"));
    return true;
  }

  private open(decoder: Decoder, ask: Ask, request: number | undefined, sent: string): void {
    const arrival = new Arrival(decoder, ask);
    const ended = new Promise<Reply>((resolve) => {
      const stream: OpenStream = { request, arrival, resolve, heard: false };
      this.streams.add(stream);
      this.review(stream);
    });
    const abandon = () => {
      const stream = [...this.streams].find((it) => it.arrival === arrival);
      if (stream && arrival.usesChannel) this.finish(stream);
    };
    this.onStream({ kind: ask.kind, sent, chatId: ask.chatId, peek: () => arrival.reply(), abandon, ended });
  }

  private takeResponse(signal: Extract<Signal, { type: "data" | "end" }>): void {
    const stream = [...this.streams].find(({ request }) => request === signal.request);
    if (signal.type === "data") {
      this.channels.get(signal.request)?.take(signal.chunk);
      stream?.arrival.takeChunk(signal.chunk);
    } else {
      this.channels.delete(signal.request);
      stream?.arrival.endBody(signal);
    }
    if (stream) this.review(stream);
  }

  private takeFromChannel(record: WireRecord): void {
    for (const stream of this.streams) {
      if (!stream.arrival.takeFromChannel(record)) continue;
      stream.heard = true;
      this.review(stream);
    }
  }

  private review(stream: OpenStream): void {
    if (stream.arrival.isOver) return this.finish(stream);
    if (!stream.arrival.usesChannel) return;
    clearTimeout(stream.silence);
    const timeout = stream.heard ? SILENCE_TIMEOUT_MS : FIRST_RECORD_TIMEOUT_MS;
    stream.silence = setTimeout(() => this.finish(stream), timeout);
  }

  private finish(stream: OpenStream): void {
    clearTimeout(stream.silence);
    this.streams.delete(stream);
    stream.resolve(stream.arrival.reply());
  }
}
