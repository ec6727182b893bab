import { CLAUDE_RPC } from "../protocol";
import { connectFrame, proto, type Fields } from "./binary";
import { event, type Wire } from "./wire";

const STOP_REASONS = { complete: "end_turn", cutOff: "max_tokens", filtered: "refusal" };

const typed = (type: string, rest: object = {}) => event({ type, ...rest }, type).replaceAll("\n", "\r\n");

export const claude: Wire = {
  host: "claude.ai",
  chatPath: "/chat/",
  path: (action) =>
    `/api/organizations/org/chat_conversations/CHAT/${action === "regenerate" ? "retry_" : ""}completion`,
  start: ({ reply: { id, thinking, text } }) =>
    [
      typed("message_start", { message: { id: `message-${id}`, role: "assistant" } }),
      typed("content_block_start", { index: 0, content_block: { type: "thinking", thinking: "" } }),
      typed("content_block_delta", { index: 0, delta: { type: "thinking_delta", thinking } }),
      typed("content_block_start", { index: 1, content_block: { type: "text", text } }),
    ].join(""),
  piece: (text) => typed("content_block_delta", { index: 1, delta: { type: "text_delta", text } }),
  end: (outcome) => typed("message_delta", { delta: { stop_reason: STOP_REASONS[outcome] } }) + typed("message_stop"),
};

const STOP_NUMBERS = { complete: 1, cutOff: 2, filtered: 4 };

const timelineEvent = (event: Fields, flags = 0) => connectFrame(proto({ 1: event }), flags);

export const claudeTimeline: Wire = {
  host: "claude.ai",
  chatPath: "/chat/",
  body: "protobuf",
  channel: "timeline",
  path: () => `${CLAUDE_RPC}/PerformAction`,
  start: ({ ask: { replyId: id }, reply }) =>
    timelineEvent({
      1: {
        3: { 1: id, 3: 2 },
        4: [
          { 1: `${id}-thoughts`, 2: id, 4: 2 },
          { 1: `${id}-words`, 2: id, 3: 1, 4: 1 },
        ],
        5: [
          { 1: `${id}-0`, 2: `${id}-thoughts`, 4: 1, 9: reply.thinking },
          { 1: `${id}-1`, 2: `${id}-words` },
        ],
      },
    }),
  piece: (text, { ask }) => timelineEvent({ 2: { 1: `${ask.replyId}-1`, 2: text } }),
  end: (outcome, { ask: { replyId: id }, reply }) =>
    timelineEvent(
      {
        1: {
          3: { 1: id, 3: 2, 6: 1, 7: STOP_NUMBERS[outcome] },
          5: { 1: `${id}-1`, 2: `${id}-words`, 4: 1, 9: reply.text },
        },
      },
      1,
    ),
};
