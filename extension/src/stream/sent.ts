/** Finds our messages in what the page really sent, on any site. */
import { markersIn } from "../loop/markers";
import { FrameSplitter, inflated, startsFrame } from "./frames";
import { isContainer, parseJson } from "./json";
import { ProtoMessage } from "./protobuf";
import { onSignal, type Body } from "./signal";

/** How many wrappings are opened, one inside another. */
const MAX_DEPTH = 24;
/** Socket.IO writes a packet's type, namespace and id before its JSON, and joins packets when it polls. */
const PACKET_PREFIX = /^\d+(\/[^,]*,\d*)?(?=[[{])/;
const PACKET_SEPARATOR = "\x1e";
const FORM = /^[^\s=&]+=\S*$/;

/** A request or a socket frame in which the page sent a message of ours. */
export interface Sent {
  url: string;
  /** The strings in it that hold one of our markers, in order, as the server will read them. */
  texts: string[];
}

export function onSent(listener: (sent: Sent) => void): void {
  onSignal((signal) => {
    if (signal.type !== "sent") return;
    const texts = markedTexts(signal.body);
    if (texts.length > 0) listener({ url: signal.url, texts });
  });
}

/** The strings that hold a marker, under any wrappings of JSON, forms, Socket.IO, gzip, Connect and protobuf. */
export function markedTexts(body: Body): string[] {
  return search(body, 0);
}

function search(value: unknown, depth: number): string[] {
  if (depth > MAX_DEPTH) return [];
  if (typeof value === "string") return searchText(value, depth + 1);
  if (value instanceof Uint8Array) return searchBytes(value, depth + 1);
  return isContainer(value) ? Object.values(value).flatMap((child) => search(child, depth + 1)) : [];
}

function searchText(text: string, depth: number): string[] {
  const packets = text.split(PACKET_SEPARATOR).map((packet) => packet.replace(PACKET_PREFIX, ""));
  const documents = packets.map((packet) => (/^\s*[[{]/.test(packet) ? parseJson(packet) : undefined));
  if (documents.some(isContainer)) return search(documents, depth);
  if (FORM.test(text)) return search(fieldsOf(text), depth);
  return markersIn(text).length > 0 ? [text] : [];
}

function searchBytes(wrapped: Uint8Array, depth: number): string[] {
  const bytes = inflated(wrapped);
  if (!bytes) return [];
  const parts = startsFrame(bytes) ? new FrameSplitter().take(bytes) : ProtoMessage.parse(bytes)?.contents();
  const found = search(parts, depth);
  if (found.length > 0) return found;
  try {
    return searchText(new TextDecoder("utf-8", { fatal: true }).decode(bytes), depth);
  } catch {
    // In an unknown binary format, the message's edges cannot be told.
    return [];
  }
}

function fieldsOf(form: string): string[] {
  const fields: string[] = [];
  // Firefox lets no content script iterate over these.
  new URLSearchParams(form).forEach((value) => fields.push(value));
  return fields;
}
