import { event, type Wire } from "./wire";

const completion = (data: object) => event({ type: "chat:completion", data });

export const zai: Wire = {
  host: "chat.z.ai",
  chatPath: "/c/",
  path: () => "/api/v2/chat/completions",
  start: ({ reply }) =>
    completion({ phase: "thinking", delta_content: reply.thinking }) +
    completion({ phase: "answer", delta_content: "A first try" }) +
    completion({ phase: "answer", edit_index: 0, edit_content: reply.text }),
  piece: (text) => completion({ phase: "answer", delta_content: text }),
  end: (outcome) => completion({ phase: "done", done: true, ...(outcome !== "complete" && { error: outcome }) }),
  refusals: { captcha: completion({ error: { code: "FRONTEND_CAPTCHA_REQUIRED", detail: "请完成验证" } }) },
};
