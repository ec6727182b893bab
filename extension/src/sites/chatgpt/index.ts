import type { Site } from "../site";
import { decode } from "./decode";
import { readSocket } from "./socket";

const form = "form[data-chatgpt-composer]";
const stopLabel = ':is([aria-label^="Stop"], [aria-label^="停止"])';
const unit = (role: string) =>
  `[data-message-author-role="${role}"], [data-chatgpt-search-unit-key$=":${role}"], [data-content-search-unit-key$=":${role}"]`;

/** Each selector lists the markup from before September 2026, then the one since. */
export const chatgpt: Site = {
  id: "chatgpt",
  name: "ChatGPT",
  hosts: ["chatgpt.com", "chat.openai.com"],
  optional: false,
  newChatPath: "/",
  chatPath: /\/c\/([^/]+)/,
  maxChars: 130_000,
  selectors: {
    composer: `#prompt-textarea, ${form} div.ProseMirror[contenteditable]`,
    send: `button[data-testid="send-button"], ${form} button[type="submit"]:not(${stopLabel})`,
    stop: `button[data-testid="stop-button"], ${form} button${stopLabel}`,
    request: unit("user"),
    reply: unit("assistant"),
    body: '.markdown, [data-markdown-text-style="assistant-message"]',
    codeBlock: 'pre, div[data-markdown-copy="code-block"]',
    codeHeader: '[data-markdown-copy="exclude"]',
  },
  replyIdAttributes: ["data-message-id", "data-chatgpt-selection-message-id"],
  streams: {
    new: /^\/backend-(api|anon)\/(f\/)?conversation$/,
    replay: /^\/backend-(api|anon)\/(f\/)?conversation\/resume$/,
  },
  decode,
  readSocket,
};
