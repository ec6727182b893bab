import { at, listAt, parseJson, textAt } from "../stream/json";
import type { SocketItem } from "./decoder";

/** The pieces of replies in one WebSocket frame, which may belong to any chat of the account. */
export function readSocket(frame: string): SocketItem[] {
  const parsed = parseJson(frame);
  const entries: unknown[] = Array.isArray(parsed) ? parsed : [parsed];
  return entries.flatMap((entry) => [...listAt(entry, "reply", "catchups"), entry]).flatMap(readItem);
}

function readItem(entry: unknown): SocketItem[] {
  const topic = textAt(entry, "topic_id");
  if (!topic || at(entry, "payload", "type") !== "conversation-turn-stream") return [];
  const item = at(entry, "payload", "payload");
  const text = textAt(item, "encoded_item") ?? "";
  return [{ topic, id: textAt(item, "stream_item_id"), text, last: at(item, "type") === "done" }];
}
