import { createParser } from "eventsource-parser";
import { FrameSplitter, startsFrame } from "./frames";
import { parseJson } from "./json";

/** A piece of a body, as the network gave it. */
export type Chunk = string | Uint8Array;

/** One unit of what a site sends: an event, a line of JSON, a whole JSON body or a frame. */
export interface WireRecord {
  /** The name of a server-sent event. */
  name?: string;
  /** Its JSON. */
  data?: unknown;
  /** The payload of a binary frame. */
  bytes?: Uint8Array;
  /** It is the `[DONE]` that ends an event stream. */
  done?: true;
}

/** Splits a body that arrives in any pieces into records, whichever of the sites' framings it has. */
export class RecordReader {
  private isEmpty = true;
  private frames: FrameSplitter | undefined;
  private brokenEvent = false;
  /** The lines that are neither part of an event nor JSON by themselves. */
  private strayLines: string[] = [];
  private readonly utf8 = new TextDecoder();
  private readonly parser = createParser({
    onEvent: ({ event, data }) => this.takeEvent(event, data),
    onError: ({ line }) => this.takeLine(line ?? ""),
  });

  constructor(private readonly onRecord: (record: WireRecord) => void) {}

  /** Whether a record was broken off, so that text may be missing. */
  get damaged(): boolean {
    return this.brokenEvent || !!this.frames?.damaged || this.strayLines.some((line) => line.startsWith("{"));
  }

  /** What was in no record, such as a page of HTML. */
  get strayText(): string {
    return this.strayLines.join("\n");
  }

  take(chunk: Chunk): void {
    if (chunk.length === 0) return;
    if (this.isEmpty && typeof chunk !== "string" && startsFrame(chunk)) this.frames = new FrameSplitter();
    this.isEmpty = false;
    if (typeof chunk === "string") this.parser.feed(chunk);
    else if (!this.frames) this.parser.feed(this.utf8.decode(chunk, { stream: true }));
    else for (const bytes of this.frames.take(chunk)) this.onRecord({ bytes });
  }

  /** Reads what is left: a last record with no line end, or JSON that is spread over lines. */
  end(): void {
    this.parser.feed("\n\n");
    const data = parseJson(this.strayText);
    if (data === undefined) return;
    this.strayLines = [];
    this.onRecord({ data });
  }

  private takeEvent(name: string | undefined, text: string): void {
    const data = parseJson(text);
    if (data !== undefined) this.onRecord({ name, data });
    else if (text.trim() === "[DONE]") this.onRecord({ done: true });
    else if (text.startsWith("{")) this.brokenEvent = true;
  }

  private takeLine(line: string): void {
    const data = /^[{[]/.test(line) ? parseJson(line) : undefined;
    if (data === undefined) this.strayLines.push(line);
    else this.onRecord({ data });
  }
}
