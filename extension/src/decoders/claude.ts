import { at, textAt } from "../stream/json";
import { limitOf } from "../stream/limit";
import type { WireRecord } from "../stream/records";
import { refusalOf } from "../stream/refusal";
import type { Ending, Reply } from "../stream/reply";
import { askOfAction, TimelineReading, withBlock } from "./claude-timeline";
import { anyOf, type Decoder, type Reading, type RecordSource } from "./decoder";

const COMPLETION = /\/chat_conversations\/([^/]+)\/(retry_)?completion$/;
const RPC = /^\/claudeai-rpc\/[\w.]+\.ConversationService\/(\w+)$/;

export const claude: Decoder = {
  askOf({ pathname }, body) {
    if (RPC.exec(pathname)?.[1] === "PerformAction") return askOfAction(body);
    const chatId = COMPLETION.exec(pathname)?.[1];
    return chatId ? { kind: "new", chatId } : undefined;
  },
  isChannel: ({ pathname }) => RPC.exec(pathname)?.[1] === "StreamTimeline",
  read: (ask) => anyOf(new EventReading(), new TimelineReading(ask?.channelKey)),
};

/** The events of Anthropic's Messages API, in which the older page gets a reply. */
class EventReading implements Reading {
  isOver = false;
  readonly usesChannel = false;
  private readonly state: Reply = { text: "", ending: "unreadable" };
  private stopReason: string | undefined;

  take({ data }: WireRecord, source: RecordSource): boolean {
    if (source === "channel") return false;
    const { state } = this;
    switch (at(data, "type")) {
      case "message_start":
        state.id = textAt(data, "message", "uuid") ?? textAt(data, "message", "id");
        state.ending = "dropped";
        break;
      case "content_block_start":
        if (at(data, "content_block", "type") !== "text") break;
        state.text = withBlock(state.text, textAt(data, "content_block", "text") ?? "");
        break;
      case "content_block_delta":
        if (at(data, "delta", "type") === "text_delta") state.text += textAt(data, "delta", "text") ?? "";
        break;
      case "message_delta":
        this.stopReason = textAt(data, "delta", "stop_reason") ?? this.stopReason;
        break;
      case "message_stop":
        state.ending = endingOf(this.stopReason);
        this.isOver = true;
        break;
      case "message_limit":
        this.takeQuota(at(data, "message_limit"));
        break;
      case "error":
        Object.assign(state, refusalOf(at(data, "error")), state.text && { ending: "dropped" });
        this.isOver = true;
        break;
      default:
        return false;
    }
    return true;
  }

  reply(): Reply {
    const { state } = this;
    return state.limit && !state.text ? { ...state, ending: "limit" } : { ...state };
  }

  private takeQuota(quota: unknown): void {
    const type = textAt(quota, "type");
    if (type !== "exceeded_limit" || at(quota, "overageInUse")) return;
    this.state.limit = limitOf("quota", type, Number(at(quota, "resetsAt")) * 1000);
  }
}

function endingOf(stopReason: string | undefined): Ending {
  if (stopReason === "end_turn" || stopReason === "stop_sequence") return "complete";
  return stopReason === "refusal" ? "filtered" : "cutOff";
}
