import { get } from "svelte/store";
import { readComposer } from "../page/composer";
import type { Loop } from "./loop";

/** `untried` is for what the page has had no cause to show yet. */
export type Finding = "found" | "pointed" | "missing" | "untried";

/** What the extension needs of a page. It holds no text from the chat, so it is safe to share. */
export interface SelfCheck {
  site: string;
  findings: Record<"composer" | "send" | "stream" | "replies", Finding>;
  status: string;
  lastStream: string;
  turns: { stream: number; page: number; paste: number };
}

export function selfCheck({ site, controls, streams, locator, view, transcript }: Loop): SelfCheck {
  const composer = controls.composer();
  const turns = locator.openChat?.turns ?? [];
  const count = (source: string) => turns.filter((turn) => turn.source === source).length;
  const status = get(view)?.status.kind ?? "idle";
  const source = turns.at(-1)?.source;

  const finding = (found: unknown, expected: unknown, pointed?: unknown): Finding => {
    if (found) return pointed ? "pointed" : "found";
    return expected ? "missing" : "untried";
  };
  const streamed = streams.lastEnding ? streams.areSeen : source === "stream";
  return {
    site: site.id,
    findings: {
      composer: finding(composer, true, controls.repairs.composer),
      // Some sites show Send only while there is something to send.
      send: finding(
        controls.send(),
        !controls.isWriting() && (!composer || readComposer(composer).trim()),
        controls.repairs.send,
      ),
      stream: finding(streamed, source || streams.lastEnding || status === "replyNotFound"),
      replies: finding(transcript().replies.length > 0, source || locator.chatId),
    },
    status,
    lastStream: streams.lastEnding ?? "none",
    turns: { stream: count("stream"), page: count("page"), paste: count("paste") },
  };
}
