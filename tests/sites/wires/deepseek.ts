import { event, type Wire } from "./wire";

const ROUTES = {
  send: "completion",
  edit: "edit_message",
  regenerate: "regenerate",
  continue: "continue",
  resume: "resume_stream",
};
const STATUSES = { complete: "FINISHED", cutOff: "INCOMPLETE", filtered: "CONTENT_FILTER" };

export const deepseek: Wire = {
  host: "chat.deepseek.com",
  chatPath: "/a/chat/s/",
  path: (action) => `/api/v0/chat/${ROUTES[action]}`,
  start: ({ reply: { id, thinking, text } }) =>
    [
      event({ response_message_id: id }, "ready"),
      event({ v: { response: { message_id: id, status: "WIP", fragments: [{ type: "THINK", content: thinking }] } } }),
      event({ p: "response/fragments", o: "APPEND", v: [{ type: "RESPONSE", content: text }] }),
      event({ p: "response/fragments/-1/content", v: "" }),
    ].join(""),
  piece: (text) => event({ v: text }),
  end: (outcome) =>
    [
      event({ p: "response", o: "BATCH", v: [{ p: "quasi_status", v: "FINISHED" }] }),
      event({ p: "response/status", o: "SET", v: STATUSES[outcome] }),
      event({}, "finish"),
    ].join(""),
  refusals: {
    limit: event({ type: "error", finish_reason: "rate_limit_reached" }, "hint"),
    ban: JSON.stringify({
      code: 0,
      msg: "",
      data: {
        biz_code: 5,
        biz_msg: "user is muted",
        biz_data: { is_muted: 1, mute_until: Date.UTC(2099, 0, 15) / 1000 },
      },
    }),
  },
};
