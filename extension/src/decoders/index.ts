import type { Site } from "../sites/site";
import { parseJson, textAt } from "../stream/json";
import { decode as chatgpt } from "./chatgpt";
import { readSocket } from "./chatgpt-socket";
import { decode as claude } from "./claude";
import type { Wire } from "./decoder";
import { decode as deepseek } from "./deepseek";
import { decode as qwen } from "./qwen";

export const decoders = {
  chatgpt: {
    streams: {
      new: /^\/backend-(api|anon)\/(f\/)?conversation$/,
      replay: /^\/backend-(api|anon)\/(f\/)?conversation\/resume$/,
    },
    decode: chatgpt,
    readSocket,
  },
  deepseek: {
    streams: {
      new: /^\/api\/v0\/chat\/(completion|edit_message|regenerate)$/,
      replay: /^\/api\/v0\/chat\/(continue|resume_stream)$/,
    },
    decode: deepseek,
    chatIdOf: (_url, body) => textAt(parseJson(body), "chat_session_id"),
  },
  claude: {
    streams: { new: /\/chat_conversations\/[^/]+\/(retry_)?completion$/ },
    decode: claude,
    chatIdOf: (url) => /\/chat_conversations\/([^/]+)/.exec(url.pathname)?.[1],
  },
  qwen: {
    streams: { new: /^\/api\/v2\/chat\/completions$/ },
    decode: qwen,
    chatIdOf: (url) => url.searchParams.get("chat_id") ?? undefined,
  },
} satisfies Record<string, Wire>;

export function decoderOf({ decoder }: Pick<Site, "decoder">): Wire {
  return decoder ? decoders[decoder] : { streams: {}, decode: () => ({ text: "", ending: "unreadable" }) };
}
