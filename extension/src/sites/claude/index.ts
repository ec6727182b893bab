import type { Site } from "../site";
import { decode } from "./decode";

export const claude: Site = {
  id: "claude",
  name: "Claude.ai",
  hosts: ["claude.ai"],
  optional: true,
  newChatPath: "/new",
  chatPath: /^\/chat\/([^/]+)/,
  maxChars: 100_000,
  selectors: {
    composer: '[data-testid="chat-input"]',
    send: 'button[aria-label="Send message"], [data-testid="chat-input-send"]',
    stop: 'button[aria-label="Stop response"]',
    request: '[data-testid="user-message"]',
    reply: ".font-claude-response",
    body: ".font-claude-response",
    // No selector is known for its thinking; this matches a folded section, which is how it is shown.
    thinking: "details, div:has(> button[aria-expanded]):not(.font-claude-response)",
    writing: '[data-is-streaming="true"]',
    codeBlock: "pre",
  },
  replyIdAttributes: [],
  streams: { new: /\/chat_conversations\/[^/]+\/(retry_)?completion$/ },
  decode,
  chatIdOf: (url) => /\/chat_conversations\/([^/]+)/.exec(url.pathname)?.[1],
};
