import { event, tooManyRequests, type Wire } from "./wire";

const FINISH_REASONS = { complete: undefined, cutOff: "length", filtered: "content_filter" };

const delta = (phase: string, content: string, status = "typing", finish_reason?: string) =>
  event({ choices: [{ delta: { phase, content, status }, finish_reason }] });

export const qwen: Wire = {
  host: "chat.qwen.ai",
  chatPath: "/c/",
  path: () => "/api/v2/chat/completions?chat_id=CHAT",
  start: (_chat, _prompt, { id, thinking, text }) =>
    event({ "response.created": { response_id: `message-${id}` } }) +
    delta("think", thinking, "finished") +
    delta("answer", text),
  piece: (text) => delta("answer", text),
  end: (outcome) => delta("answer", "", "finished", FINISH_REASONS[outcome]),
  limit: tooManyRequests,
};
