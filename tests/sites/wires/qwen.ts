import { event, type Exchange, type Wire } from "./wire";

const FINISH_REASONS = { complete: undefined, cutOff: "length", filtered: "content_filter" };

const created = (response_id: string, response_index: string) =>
  event({ "response.created": { response_id, response_index } });
const delta = (response_id: string, phase: string, content: string, status = "typing", finish_reason?: string) =>
  event({ choices: [{ delta: { phase, content, status }, finish_reason }], response_id });
const idOf = ({ reply }: Exchange) => `message-${reply.id}`;

export const qwen: Wire = {
  host: "chat.qwen.ai",
  chatPath: "/c/",
  path: () => "/api/v2/chat/completions?chat_id=CHAT",
  start(exchange) {
    const { thinking, text, rival } = exchange.reply;
    const id = idOf(exchange);
    const second = rival ? created("rival", "1") + delta("rival", "answer", rival) : "";
    return created(id, "0") + second + delta(id, "think", thinking, "finished") + delta(id, "answer", text);
  },
  piece: (text, exchange) => delta(idOf(exchange), "answer", text),
  end: (outcome, exchange) =>
    delta(idOf(exchange), "answer", "", "finished", FINISH_REASONS[outcome]) +
    (exchange.reply.rival ? delta("rival", "answer", "", "finished") : ""),
  refusals: { limit: JSON.stringify({ success: false, data: { code: "RateLimited", num: 4 } }) },
};
