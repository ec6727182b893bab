import { at, isContainer, listAt, textAt } from "../stream/json";
import { appended, patch } from "../stream/patch";
import { RecordReader, type WireRecord } from "../stream/records";
import { refusalOf, type Refusal } from "../stream/refusal";
import type { Ending, Reply } from "../stream/reply";
import { SignedOutReading } from "./chatgpt-signed-out";
import { markdownOfFallback, markdownOfParts } from "./chatgpt-text";
import { anyOf, kindOfPath, type Decoder, type Reading, type RecordSource } from "./decoder";

const PATHS = {
  new: /^\/(backend-(api|anon)\/(f\/)?conversation|unauth-mweb\/conversation\/updates)$/,
  replay: /^\/backend-(api|anon)\/(f\/)?conversation\/resume$/,
};

export const chatgpt: Decoder = {
  askOf(url) {
    const kind = kindOfPath(url, PATHS);
    return kind && { kind };
  },
  isChannel: (url) => url.protocol.startsWith("ws"),
  read: () => anyOf(new DeltaReading(), new SignedOutReading()),
};

/** A piece of an event stream that came over the socket, which carries every chat of the account. */
interface SocketItem {
  topic: string;
  /** Items can repeat; equal ids are one item. */
  id: string | undefined;
  text: string;
  last: boolean;
}

/** The events that patch a turn's messages. After a handoff they go on over the socket, under a topic. */
class DeltaReading implements Reading {
  isOver = false;
  private readonly slots = new Map<string, unknown>();
  /** A delta leaves out whichever of these it shares with the one before. */
  private readonly last = { slot: "0", path: "", operation: "add" };
  private chatId: string | undefined;
  private refusal: Refusal | undefined;

  private topic: string | undefined;
  /** The items that came before the handoff named its topic. */
  private early: SocketItem[] = [];
  private readonly itemIds = new Set<string>();
  private heardSocket = false;
  private readonly socket = new RecordReader((record) => this.takeEvent(record));

  get usesChannel(): boolean {
    return this.topic !== undefined;
  }

  take(record: WireRecord, source: RecordSource): boolean {
    const items = itemsIn(record.data);
    if (items.length === 0) return source === "body" && this.takeEvent(record);
    if (source === "body") this.topic ??= items[0]?.topic;
    if (this.topic === undefined) this.early.push(...items);
    return this.takeItems(items);
  }

  reply(): Reply {
    const { chatId } = this;
    const messages = [...this.slots.values()].map((root) => at(root, "message"));
    const answers = messages.filter(isAnswer);
    const parent = textAt(answers.at(-1), "metadata", "parent_id");
    const rivals = answers.filter((it) => parent && textAt(it, "metadata", "parent_id") === parent);
    const answer = rivals[0] ?? answers.at(-1);
    if (!answer) {
      const hasBegun = this.usesChannel ? this.heardSocket : messages.some((it) => at(it, "author", "role"));
      return { chatId, text: "", ending: hasBegun ? "dropped" : "unreadable", ...this.refusal };
    }
    const parts = listAt(answer, "content", "parts").filter((part) => typeof part === "string");
    const fallback = textAt(answer, "metadata", "model_dil_v2", "fallbackMarkdown") ?? "";
    const text = markdownOfParts(parts.join("")) || markdownOfFallback(fallback);
    const reply: Reply = { chatId, id: textAt(answer, "id"), text, ending: endingOf(answer) };
    if (rivals.length > 1) reply.hasRivals = true;
    if (this.socket.damaged) reply.ending = "dropped";
    // A finished answer with no text has it somewhere new, and the page may show it.
    if (text === "" && reply.ending === "complete") reply.ending = "unreadable";
    return text === "" ? { ...reply, ...this.refusal } : { ...reply, limit: this.refusal?.limit };
  }

  private takeEvent({ name, data, done }: WireRecord): boolean {
    if (done) this.isOver = true;
    if (!isContainer(data)) return false;
    this.chatId ??= textAt(data, "conversation_id") ?? textAt(data, "v", "conversation_id");
    if (data.type === "stream_handoff") {
      const option = listAt(data, "options").find((option) => at(option, "type") === "subscribe_ws_topic");
      this.topic = textAt(option, "topic_id");
      this.takeItems(this.early.splice(0));
    } else if (data.error) {
      this.refusal = refusalOf({ error: data.error, code: data.error_code });
    } else if (name === "delta" || (data.type === undefined && "v" in data)) {
      const { last } = this;
      last.slot = textAt(data, "c") ?? last.slot;
      last.path = textAt(data, "p") ?? last.path;
      last.operation = textAt(data, "o") ?? last.operation;
      this.slots.set(last.slot, apply(this.slots.get(last.slot), last.path, last.operation, data.v));
    } else {
      return false;
    }
    return true;
  }

  private takeItems(items: SocketItem[]): boolean {
    const own = items.filter(({ topic }) => topic === this.topic);
    for (const { id, text, last } of own) {
      if (id !== undefined && this.itemIds.has(id)) continue;
      if (id !== undefined) this.itemIds.add(id);
      this.heardSocket = true;
      this.socket.take(text);
      if (last) this.socket.end();
      this.isOver ||= last;
    }
    return own.length > 0;
  }
}

/** The items in a socket frame, those that were missed before the new ones. */
function itemsIn(frame: unknown): SocketItem[] {
  const entries: unknown[] = Array.isArray(frame) ? frame : [frame];
  return entries.flatMap((entry) => [...listAt(entry, "reply", "catchups"), entry]).flatMap(readItem);
}

function readItem(entry: unknown): SocketItem[] {
  const topic = textAt(entry, "topic_id");
  if (!topic || at(entry, "payload", "type") !== "conversation-turn-stream") return [];
  const item = at(entry, "payload", "payload");
  const text = textAt(item, "encoded_item") ?? "";
  return [{ topic, id: textAt(item, "stream_item_id"), text, last: at(item, "type") === "done" }];
}

function apply(root: unknown, path: string, operation: string, value: unknown): unknown {
  return patch(root, path, (old) => {
    switch (operation) {
      case "add":
      case "replace":
        return value;
      case "append":
        return appended(old, value);
      case "remove":
        return undefined;
      case "truncate":
        return typeof old === "string" || Array.isArray(old) ? old.slice(0, Number(value)) : old;
      case "patch":
        return listAt(value).reduce(
          (node, part) => apply(node, textAt(part, "p") ?? "", textAt(part, "o") ?? "", at(part, "v")),
          old,
        );
      default:
        return old;
    }
  });
}

/** The stream also carries the echo of our own message, the model's thinking and its calls to the site's tools. */
function isAnswer(message: unknown): boolean {
  return (
    at(message, "author", "role") === "assistant" &&
    (at(message, "recipient") ?? "all") === "all" &&
    (at(message, "channel") ?? "final") === "final" &&
    ["text", "multimodal_text"].includes(textAt(message, "content", "content_type") ?? "") &&
    !at(message, "metadata", "is_visually_hidden_from_conversation")
  );
}

function endingOf(answer: unknown): Ending {
  const finish = textAt(answer, "metadata", "finish_details", "type");
  if (finish === "content_filter") return "filtered";
  if (finish !== undefined && finish !== "stop") return "cutOff";
  return at(answer, "status") === "finished_successfully" && at(answer, "end_turn") !== false ? "complete" : "dropped";
}
