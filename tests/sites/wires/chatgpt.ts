import { event, line, type Wire } from "./wire";

const TEXT = "/message/content/parts/0";
const FINISHES = { complete: "stop", cutOff: "max_tokens", filtered: "content_filter" };

export const chatgpt: Wire = {
  host: "chatgpt.com",
  chatPath: "/c/",
  path: (action) => `/backend-api/f/conversation${action === "resume" ? "/resume" : ""}`,
  start({ ask: { chat_session_id: chat, prompt = "" }, reply }) {
    const slot = (c: number, id: string, role: string, channel: string | null, text: string) => {
      const content = { content_type: "text", parts: [text] };
      const status = channel === "final" ? "in_progress" : "finished_successfully";
      const message = { id, author: { role }, content, status, recipient: "all", channel, metadata: {} };
      return event({ ...(c === 0 && { p: "", o: "add" }), c, v: { conversation_id: chat, message } }, "delta");
    };
    return [
      event("v1", "delta_encoding"),
      slot(0, `echo-${reply.id}`, "user", null, prompt),
      slot(1, `thought-${reply.id}`, "assistant", "analysis", reply.thinking),
      slot(2, `message-${reply.id}`, "assistant", "final", reply.text),
      event({ p: TEXT, o: "append", v: "" }, "delta"),
      event({ type: "title_generation", title: "Work", conversation_id: chat }),
    ].join("");
  },
  piece: (text) => event({ v: text }, "delta"),
  end(outcome) {
    const changes = [
      { p: "/message/status", o: "replace", v: "finished_successfully" },
      { p: "/message/end_turn", o: "replace", v: true },
      { p: "/message/metadata", o: "append", v: { finish_details: { type: FINISHES[outcome] } } },
    ];
    return `${event({ p: "", o: "patch", v: changes }, "delta")}${event({ type: "message_stream_complete" })}data: [DONE]\n\n`;
  },
};

export const chatgptSignedOut: Wire = {
  host: "chatgpt.com",
  chatPath: "/uc/",
  body: "form",
  path: () => "/unauth-mweb/conversation/updates",
  start: ({ reply }) =>
    line({ type: "content", messageId: `message-${reply.id}`, mode: "replace", markdown: reply.text }),
  piece: (markdown, { reply }) => line({ type: "content", messageId: `message-${reply.id}`, mode: "append", markdown }),
  end: (terminalKind) => line({ type: "control", detail: { kind: "terminal-received", terminalKind } }),
};

export function handoff(topic: string): string {
  return event({ type: "stream_handoff", options: [{ type: "subscribe_ws_topic", topic_id: topic }] });
}

/** A WebSocket frame with one item of a topic. Without text, it ends the topic. */
export function socketFrame(topic: string, id: number, text?: string): string {
  const item =
    text === undefined ? { type: "done" } : { type: "stream-item", stream_item_id: `s${id}`, encoded_item: text };
  return JSON.stringify([
    { type: "message", topic_id: topic, payload: { type: "conversation-turn-stream", payload: item } },
  ]);
}
