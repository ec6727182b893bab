import { parseJson, textAt } from "../../stream/json";
import type { Site } from "../site";
import { decode } from "./decode";

/** Send and Stop are one element, told apart by how its icon's path starts. */
const button = (icon: string) => `div[role="button"].ds-button--primary.ds-button--circle:has(path[d^="${icon}"])`;

export const deepseek: Site = {
  id: "deepseek",
  name: "DeepSeek",
  hosts: ["chat.deepseek.com"],
  optional: false,
  newChatPath: "/",
  chatPath: /\/a\/chat\/s\/([^/]+)/,
  maxChars: 160_000,
  selectors: {
    // Editing an old message mounts a second textarea, inside the list.
    composer: "textarea:not([data-virtual-list-item-key] *)",
    send: button("M8.3125"),
    stop: button("M2 4.88"),
    request: ".ds-message",
    reply: ".ds-message:has(.ds-assistant-message-main-content, .ds-think-content)",
    body: ".ds-assistant-message-main-content",
    thinking: ".ds-think-content",
    codeBlock: ".md-code-block",
    codeHeader: ".md-code-block-banner-wrap",
  },
  replyIdAttributes: [],
  streams: {
    new: /^\/api\/v0\/chat\/(completion|edit_message|regenerate)$/,
    replay: /^\/api\/v0\/chat\/(continue|resume_stream)$/,
  },
  decode,
  chatIdOf: (_url, body) => textAt(parseJson(body), "chat_session_id"),
};
