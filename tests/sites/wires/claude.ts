import { event, tooManyRequests, type Wire } from "./wire";

const STOP_REASONS = { complete: "end_turn", cutOff: "max_tokens", filtered: "refusal" };

const typed = (type: string, rest: object = {}) => event({ type, ...rest }, type).replaceAll("\n", "\r\n");

export const claude: Wire = {
  host: "claude.ai",
  chatPath: "/chat/",
  path: (action) =>
    `/api/organizations/org/chat_conversations/CHAT/${action === "regenerate" ? "retry_" : ""}completion`,
  start: (_chat, _prompt, { id, thinking, text }) =>
    [
      typed("message_start", { message: { id: `message-${id}`, role: "assistant" } }),
      typed("content_block_start", { index: 0, content_block: { type: "thinking", thinking: "" } }),
      typed("content_block_delta", { index: 0, delta: { type: "thinking_delta", thinking } }),
      typed("content_block_start", { index: 1, content_block: { type: "text", text } }),
    ].join(""),
  piece: (text) => typed("content_block_delta", { index: 1, delta: { type: "text_delta", text } }),
  end: (outcome) => typed("message_delta", { delta: { stop_reason: STOP_REASONS[outcome] } }) + typed("message_stop"),
  limit: tooManyRequests,
};
