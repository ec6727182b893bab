import { createParser } from "eventsource-parser";
import { parseJson } from "./json";
import type { Chunk } from "./reply";

export interface ServerEvent {
  name: string | undefined;
  data: unknown;
}

export interface Events {
  events: ServerEvent[];
  /** An event was broken off, so text may be missing. */
  damaged: boolean;
}

/** Reads the JSON events of a server-sent event stream. Other events, such as `[DONE]`, are left out. */
export function readEvents(chunks: readonly Chunk[]): Events {
  const read: Events = { events: [], damaged: false };
  const parser = createParser({
    onEvent({ event, data: text }) {
      const data = parseJson(text);
      if (data !== undefined) read.events.push({ name: event, data });
      else if (text.startsWith("{")) read.damaged = true;
    },
  });
  const utf8 = new TextDecoder();
  for (const chunk of chunks) parser.feed(typeof chunk === "string" ? chunk : utf8.decode(chunk, { stream: true }));
  // A saved body has often lost its last blank line.
  parser.feed("\n\n");
  return read;
}
