import { readEvents } from "../stream/events";
import { at, isContainer, listAt, textAt } from "../stream/json";
import { appended, patch } from "../stream/patch";
import type { Decoder, Ending, Reply } from "../stream/reply";

const CITATION = /\uE200[^\uE201]*\uE201/g;

export const decode: Decoder = (chunks) => {
  const { events, damaged } = readEvents(chunks);
  const reply: Reply = { text: "", ending: "unreadable" };
  const slots = new Map<string, unknown>();
  // A delta leaves out whichever of these it shares with the one before.
  let [slot, path, operation] = ["0", "", "add"];

  for (const { name, data } of events) {
    if (!isContainer(data)) continue;
    reply.chatId ??= textAt(data, "conversation_id") ?? textAt(data, "v", "conversation_id");
    if (data.type === "stream_handoff") {
      const option = listAt(data, "options").find((option) => at(option, "type") === "subscribe_ws_topic");
      reply.handoff = textAt(option, "topic_id");
    } else if (data.error) {
      reply.ending = /limit|cap|too many/i.test(JSON.stringify([data.error, data.error_code])) ? "limit" : "refused";
    } else if (name === "delta" || (data.type === undefined && "v" in data)) {
      slot = textAt(data, "c") ?? slot;
      path = textAt(data, "p") ?? path;
      operation = textAt(data, "o") ?? operation;
      slots.set(slot, apply(slots.get(slot), path, operation, data.v));
    }
  }

  const messages = [...slots.values()].map((root) => at(root, "message")).filter(isContainer);
  const answer = messages.findLast(isAnswer);
  if (!answer) {
    const begun = messages.some((message) => at(message, "author", "role")) || reply.handoff !== undefined;
    return begun && reply.ending === "unreadable" ? { ...reply, ending: "dropped" } : reply;
  }
  const parts = listAt(answer, "content", "parts").filter((part) => typeof part === "string");
  return {
    ...reply,
    id: textAt(answer, "id"),
    text: parts.join("").replace(CITATION, ""),
    ending: damaged ? "dropped" : endingOf(answer),
  };
};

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
