import { get } from "svelte/store";
import { readComposer } from "../page/composer";
import { hasCopyButton } from "../page/copy";
import type { Control, Form } from "../preferences";
import type { Loop } from "./loop";

/** `untried` is for what the page has had no cause to show yet. */
export type Finding = "found" | "pointed" | "missing" | "untried";

/** What the extension needs of a page. It holds no text from the chat, so it is safe to share. */
export interface SelfCheck {
  site: string;
  /** A site with no decoder has no `stream`. */
  findings: Record<"composer" | "send" | "stop" | "replies" | "copy", Finding> & { stream?: Finding };
  status: string;
  lastStream: string;
  /** Whether the last request that was seen carried our message as it was typed, and the form now in use. */
  lastRequest: string;
  form: Form;
  turns: Record<"stream" | "copy" | "page" | "paste", number>;
}

export function selfCheck(loop: Loop): SelfCheck {
  const { site, controls, streams, locator, pageRoute } = loop;
  const composer = controls.composer();
  const turns = locator.openChat?.turns ?? [];
  const count = (source: string) => turns.filter((turn) => turn.source === source).length;
  const status = get(loop.view)?.status.kind ?? "idle";
  const source = turns.at(-1)?.source;
  const reply = loop.transcript().replies.at(-1);
  const isWriting = controls.isWriting();

  const finding = (found: unknown, expected: unknown, control?: Control): Finding => {
    if (found) return control && loop.pointedAt.includes(control) ? "pointed" : "found";
    return expected ? "missing" : "untried";
  };
  const streamed = streams.lastEnding ? streams.areSeen : source === "stream";
  // Some sites show Send only while there is something to send.
  const needsSend = !isWriting && (!composer || readComposer(composer).trim());
  // A button that gave no reply when it was pressed is a code block's.
  const mayCopy =
    reply && (!pageRoute.hasRead || loop.pointedAt.includes("copy")) && hasCopyButton(reply, site.selectors);
  return {
    site: site.id,
    findings: {
      composer: finding(composer, true, "composer"),
      send: finding(controls.send(), needsSend, "send"),
      stop: finding(isWriting || pageRoute.hasSeenWriting, pageRoute.hasRead, "stop"),
      ...(site.decoder && { stream: finding(streamed, source || streams.lastEnding || status === "replyNotFound") }),
      replies: finding(reply, source || status === "replyNotFound", "reply"),
      copy: finding(pageRoute.hasCopied || mayCopy, reply && !isWriting, "copy"),
    },
    status,
    lastStream: streams.lastEnding ?? "none",
    lastRequest: loop.sentCheck.verdict ?? "unseen",
    form: loop.packer.learned.form,
    turns: { stream: count("stream"), copy: count("copy"), page: count("page"), paste: count("paste") },
  };
}
