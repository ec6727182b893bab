import type { Site } from "../site";
import { decode } from "./decode";

export const qwen: Site = {
  id: "qwen",
  name: "Qwen",
  hosts: ["chat.qwen.ai"],
  optional: true,
  newChatPath: "/",
  chatPath: /^\/c\/([^/]+)/,
  maxChars: 130_000,
  selectors: {
    composer: "textarea.message-input-textarea",
    send: ".send-button",
    stop: ".stop-button",
    request: ".qwen-chat-message-user",
    reply: ".qwen-chat-message-assistant",
    body: ".qwen-chat-message-assistant",
    // No selector is known for its thinking; this matches any class that names it.
    thinking: '[class*="think" i]',
    codeBlock: "pre, .monaco-editor",
  },
  replyIdAttributes: [],
  streams: { new: /^\/api\/v2\/chat\/completions$/ },
  decode,
  chatIdOf: (url) => url.searchParams.get("chat_id") ?? undefined,
};
