import type { Controls } from "../page/controls";
import { offersContinue, readReply } from "../page/markdown";
import type { Transcript } from "../page/transcript";
import type { Site } from "../sites/site";
import type { StatusKind } from "./status";
import type { OpenChat } from "./open-chat";

/** How long a reply must stay the same: briefly if the page was seen to finish writing it, and otherwise longer. */
const SETTLE_MS = { seenWriting: 800, unseen: 3000 };
const GIVE_UP_MS = 6000;

/** The page route: reads the reply to our last message from the page, when no stream brought it. */
export class PageRoute {
  /** The markers of the last messages whose replies were seen being written, and seen at rest with a fault. */
  private seenWriting: string | undefined;
  private seenFaulted: string | undefined;

  constructor(
    private readonly site: Site,
    private readonly controls: Controls,
  ) {}

  /** Lifts the chat's fault when the page starts writing again, as it does for Continue and Regenerate. */
  async noticeRetry(openChat: OpenChat): Promise<void> {
    const marker = openChat.unanswered;
    if (!this.controls.isWriting()) this.seenFaulted = marker;
    else if (marker && this.seenFaulted === marker) {
      this.seenFaulted = undefined;
      await openChat.change({ fault: null });
    }
  }

  /** Puts the reply in the chat's inbox once it is finished. */
  async read(openChat: OpenChat, marker: string, transcript: Transcript): Promise<StatusKind> {
    const writing = this.controls.isWriting();
    const reply = writing ? undefined : transcript.answerTo(marker);
    const rendered = reply && readReply(reply.element, this.site);
    const quietFor = openChat.unchangedFor("reply", `${marker}${writing}${rendered?.text}`);
    if (writing) {
      this.seenWriting = marker;
      return "replying";
    }

    const seen = this.seenWriting === marker;
    if (!reply || !rendered?.text) {
      return quietFor < (seen ? SETTLE_MS.unseen : GIVE_UP_MS) ? "awaitingReply" : "replyNotFound";
    }
    if (quietFor < (seen ? SETTLE_MS.seenWriting : SETTLE_MS.unseen)) return "replying";
    if (offersContinue(reply.element)) return "cutOff";
    const reply_id = reply.id ?? `answer:${marker}`;
    await openChat.change({ inbox: { ...rendered, reply_id, source: "page", answers: marker } });
    return "replying";
  }
}
