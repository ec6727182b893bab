/** The sites whose replies the extension does not decode. Only their requests have the site's form. */
import type { BodyForm } from "../protocol";
import { line, type Wire } from "./wire";

function undecoded(host: string, chatPath: string, path: string, body: BodyForm): Wire {
  return {
    host,
    chatPath,
    body,
    path: () => path,
    start: () => line([]),
    piece: (text) => line([text]),
    end: () => line([]),
  };
}

export const kimi = undecoded("www.kimi.com", "/chat/", "/apiv2/kimi.gateway.chat.v1.ChatService/Chat", "connect");
export const gemini = undecoded("gemini.google.com", "/app/", "/_/StreamGenerate", "nestedForm");
export const aistudio = undecoded("aistudio.google.com", "/prompts/", "/MakerSuiteService/GenerateContent", "json");
export const doubao = undecoded("www.doubao.com", "/chat/", "/chat/completion", "json");
