import { readEvents } from "../stream/events";
import { at, textAt } from "../stream/json";
import type { Decoder, Ending, Reply } from "../stream/reply";

export const decode: Decoder = (chunks) => {
  const { events, damaged } = readEvents(chunks);
  const reply: Reply = { text: "", ending: "unreadable" };
  let stopReason: string | undefined;

  for (const { data } of events) {
    switch (at(data, "type")) {
      case "message_start":
        reply.id = textAt(data, "message", "uuid") ?? textAt(data, "message", "id");
        reply.ending = "dropped";
        break;
      case "content_block_start":
        if (at(data, "content_block", "type") !== "text") break;
        // A fence at the start of a later block must still start a line.
        if (reply.text && !reply.text.endsWith("\n")) reply.text += "\n\n";
        reply.text += textAt(data, "content_block", "text") ?? "";
        break;
      case "content_block_delta":
        if (at(data, "delta", "type") === "text_delta") reply.text += textAt(data, "delta", "text") ?? "";
        break;
      case "message_delta":
        stopReason = textAt(data, "delta", "stop_reason") ?? stopReason;
        break;
      case "message_stop":
        reply.ending = damaged ? "dropped" : endingOf(stopReason);
        break;
      case "message_limit":
        if (at(data, "message_limit", "type") === "exceeded_limit")
          reply.limit = { kind: "quota", words: "exceeded_limit" };
        break;
      case "error":
        if (reply.text) return { ...reply, ending: "dropped" };
        return { ...reply, ending: at(data, "error", "type") === "rate_limit_error" ? "limit" : "refused" };
    }
  }
  return reply.limit && !reply.text ? { ...reply, ending: "limit" } : reply;
};

function endingOf(stopReason: string | undefined): Ending {
  if (stopReason === "end_turn" || stopReason === "stop_sequence") return "complete";
  return stopReason === "refusal" ? "filtered" : "cutOff";
}
