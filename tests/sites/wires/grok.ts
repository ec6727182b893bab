import { line, type Exchange, type Wire } from "./wire";

const frame = ({ ask }: Exchange, type: string, rest: object) =>
  line({ session_id: ask.chat_session_id, event: { type, ...rest } });
const chunk = (exchange: Exchange, text: string, channel = "CHANNEL_ASSISTANT_RESPONSE") =>
  frame(exchange, "response.chunk", { response_id: exchange.ask.replyId, chunk: { text: { text, channel } } });

export const grok: Wire = {
  host: "grok.com",
  chatPath: "/c/",
  body: "socketEvent",
  channel: "socket",
  path: () => "/ws/mgw/",
  start: (exchange) =>
    frame(exchange, "response.created", { response: { id: exchange.ask.replyId } }) +
    chunk(exchange, exchange.reply.thinking, "CHANNEL_ASSISTANT_NOTETAKER_HEADER") +
    chunk(exchange, exchange.reply.text),
  piece: (text, exchange) => chunk(exchange, text),
  end: (outcome, exchange) =>
    frame(exchange, "response.done", {
      response: { id: exchange.ask.replyId, status: outcome === "complete" ? "completed" : "incomplete" },
    }),
  refusals: { limit: line({ event: { type: "error", error: { message: "Message limit reached" } } }) },
};
