import type { Ask, Decoder, Reading } from "../decoders/decoder";
import { RecordReader, type Chunk, type WireRecord } from "./records";
import { refusalOf, refusalOfStatus, type Refusal } from "./refusal";
import type { Reply } from "./reply";

const MAX_ERROR_LENGTH = 2000;

/** How the response to a request ended. */
export interface BodyEnd {
  status: number;
  /** The server ended it, as opposed to an abort or a broken connection. */
  closed: boolean;
  retryAfter?: string | null;
}

/**
 * One reply on its way in, from the response to its request and from the site's channels.
 *
 * The decoder knows what the site's records mean. This knows what holds on every site: a reply with a broken record is
 * never complete, and a response that is an error is a refusal, whatever its status.
 */
export class Arrival {
  private readonly reading: Reading;
  private readonly body = new RecordReader((record) => this.takeFromBody(record));
  private bodyLength = 0;
  private records = 0;
  /** The JSON of the body's first record, which is all there is to an error. */
  private firstRecord: unknown;
  private bodyEnd: BodyEnd | undefined;

  constructor(decoder: Decoder, ask?: Ask) {
    this.reading = decoder.read(ask);
  }

  /** Whether nothing more of the reply will come. The body may still be open. */
  get isOver(): boolean {
    return this.reading.isOver || this.hasFailed || (!!this.bodyEnd && !this.reading.usesChannel);
  }

  get usesChannel(): boolean {
    return this.reading.usesChannel;
  }

  takeChunk(chunk: Chunk): void {
    this.bodyLength += chunk.length;
    this.body.take(chunk);
  }

  endBody(end: BodyEnd): void {
    this.body.end();
    this.bodyEnd ??= end;
  }

  /** Gives whether the record was about this reply. */
  takeFromChannel(record: WireRecord): boolean {
    return this.reading.take(record, "channel");
  }

  /** The reply as far as it has come. */
  reply(): Reply {
    const reply = this.reading.reply(this.bodyEnd?.closed ?? false);
    if (reply.ending === "unreadable" || this.hasFailed) return { ...reply, ...this.refusal() };
    return reply.ending === "complete" && this.body.damaged ? { ...reply, ending: "dropped" } : reply;
  }

  private get hasFailed(): boolean {
    return !!this.bodyEnd && (this.bodyEnd.status >= 400 || (this.bodyEnd.status === 0 && this.bodyLength === 0));
  }

  private takeFromBody(record: WireRecord): void {
    if (this.records++ === 0) this.firstRecord = record.data;
    if (record.done) this.bodyEnd ??= { status: 200, closed: true };
    else if (!this.reading.isOver) this.reading.take(record, "body");
  }

  private refusal(): Refusal {
    if (!this.bodyEnd) return { ending: "unreadable" };
    const { status, retryAfter } = this.bodyEnd;
    if (status >= 400) return refusalOfStatus(status, this.firstRecord ?? this.body.strayText, retryAfter);
    if (this.hasFailed) return { ending: "dropped" };
    // A stream in a new format may quote anything, so only a body that is one short record is read as an error.
    const refusal = this.records === 1 && this.bodyLength <= MAX_ERROR_LENGTH ? refusalOf(this.firstRecord) : undefined;
    return refusal?.limit ? refusal : { ending: "unreadable" };
  }
}

/** Reads a saved body, which cannot tell whether the server ended it. */
export function decodeSaved(decoder: Decoder, chunks: readonly Chunk[]): Reply {
  const arrival = new Arrival(decoder);
  for (const chunk of chunks) arrival.takeChunk(chunk);
  arrival.endBody({ status: 200, closed: false });
  return arrival.reply();
}
