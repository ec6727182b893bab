import { decoderOf } from "../decoders";
import type { SocketItem, StreamKind } from "../decoders/decoder";
import type { Site } from "../sites/site";
import type { Chunk, Ending, Reply } from "./reply";
import type { Signal } from "./signal";

/** A socket topic that is silent this long is given up. Items come for thinking too, so it is generous. */
const HANDOFF_SILENCE_MS = 120_000;
/** The socket carries every chat of the account, so only the latest topics are kept. */
const MAX_TOPICS = 16;

const HTTP_REFUSALS: Partial<Record<number, Ending>> = { 413: "tooLong", 429: "limit" };

export interface Stream {
  kind: StreamKind;
  /** The body of the request, where the page gave it as text. */
  sent: string;
  chatId: string | undefined;
  /** Decodes what has arrived so far. */
  peek(): Reply;
  /** Ends it if it waits on the socket, for when the page may hear no more of it. */
  abandon(): void;
  ended: Promise<Reply>;
}

interface Arriving {
  chunks: Chunk[];
  finish(reply: Reply): void;
  topic?: string;
  silence?: ReturnType<typeof setTimeout>;
}

/** Puts the observer's signals together into streams, following each from HTTP to the socket where it moves. */
export class Assembler {
  private readonly arriving = new Map<number, Arriving>();
  private readonly topics = new Map<string, SocketItem[]>();

  constructor(
    private readonly site: Pick<Site, "decoder">,
    private readonly onStream: (stream: Stream) => void,
  ) {}

  take(signal: Signal): void {
    switch (signal.type) {
      case "open":
        return this.open(signal);
      case "data":
        return void this.arriving.get(signal.request)?.chunks.push(signal.chunk);
      case "end":
        return this.end(signal);
      case "socket":
        return signal.items.forEach((item) => this.takeItem(item));
    }
  }

  private open({ request, kind, url, body }: Extract<Signal, { type: "open" }>): void {
    let resolve: (reply: Reply) => void;
    const ended = new Promise<Reply>((settle) => (resolve = settle));
    const stream: Arriving = {
      chunks: [],
      finish: (reply) => {
        clearTimeout(stream.silence);
        this.arriving.delete(request);
        resolve(reply);
      },
    };
    this.arriving.set(request, stream);
    const chatId = decoderOf(this.site).chatIdOf?.(new URL(url), body);
    const peek = () => this.decode(stream);
    const abandon = () => {
      if (stream.topic) stream.finish(peek());
    };
    this.onStream({ kind, sent: body, chatId, peek, abandon, ended });
  }

  private end({ request, status, closed }: Extract<Signal, { type: "end" }>): void {
    const stream = this.arriving.get(request);
    if (!stream) return;
    if (status >= 400) return stream.finish({ text: "", ending: HTTP_REFUSALS[status] ?? "refused" });
    const reply = decoderOf(this.site).decode(stream.chunks, closed);
    if (reply.handoff && reply.ending === "dropped") {
      stream.topic = reply.handoff;
      return this.follow(stream);
    }
    stream.finish(!closed && stream.chunks.length === 0 ? { ...reply, ending: "dropped" } : reply);
  }

  private takeItem(item: SocketItem): void {
    const items = this.topics.get(item.topic) ?? [];
    if (item.id !== undefined && items.some(({ id }) => id === item.id)) return;
    items.push(item);
    this.topics.delete(item.topic);
    this.topics.set(item.topic, items);
    for (const stale of [...this.topics.keys()].slice(0, -MAX_TOPICS)) this.topics.delete(stale);
    for (const stream of this.arriving.values()) if (stream.topic === item.topic) this.follow(stream);
  }

  private follow(stream: Arriving): void {
    const finish = () => stream.finish(this.decode(stream));
    clearTimeout(stream.silence);
    if (this.itemsOf(stream).some(({ last }) => last)) finish();
    else stream.silence = setTimeout(finish, HANDOFF_SILENCE_MS);
  }

  private itemsOf({ topic }: Arriving): SocketItem[] {
    return (topic && this.topics.get(topic)) || [];
  }

  private decode(stream: Arriving): Reply {
    return decoderOf(this.site).decode([...stream.chunks, ...this.itemsOf(stream).map(({ text }) => text)]);
  }
}
