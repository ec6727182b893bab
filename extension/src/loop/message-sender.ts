import { fillComposer, holds, readComposer, setComposer } from "../page/composer";
import { isEnabled, type Controls } from "../page/controls";
import type { Transcript } from "../page/transcript";
import type { Typing } from "../page/typing";
import type { Outbox, Pause } from "./chat";
import { isOwnMessage, markersIn } from "./markers";
import type { StatusKind } from "./status";
import type { OpenChat } from "./open-chat";
import { worker } from "./worker";

/** How long the site may take to load a chat, or to show a message that it was sent. */
const SITE_TIMEOUT_MS = 10_000;
/** How long something must be absent from a page that is otherwise ready, to count as absent. */
const ABSENCE_MS = 2000;
/** A lease lasts 30 seconds. */
const RENEW_MS = 10_000;

export interface Delivery {
  openChat: OpenChat;
  outbox: Outbox;
  transcript: Transcript;
  tab: number;
  /** Whether the extension presses Send. */
  automatic: boolean;
  /** Whether a reply is being written, and whether the tab still shows this chat. Both can change at any await. */
  isBusy(): boolean;
  isHere(): boolean;
}

/** Gets one message into the chat exactly once. Each call does what can be done now, and says what it waits for. */
export class MessageSender {
  private lease: { turn: string; at: number } | undefined;

  constructor(
    private readonly controls: Controls,
    private readonly typing: Typing,
  ) {}

  async deliver(delivery: Delivery): Promise<StatusKind> {
    const { openChat, outbox, transcript } = delivery;
    const here = outbox.state === "placed" && openChat.placed === outbox.marker;
    if (!here && !outbox.again && transcript.shows(outbox.marker)) return this.taken(delivery);
    if (!here && openChat.isBehind(transcript)) return "behind";
    if (givesWay(delivery) || !(await this.claim(delivery))) return "otherTab";
    if (outbox.state === "queued") return this.place(delivery);
    return here ? this.follow(delivery) : this.recover(delivery);
  }

  /** Tells the engine of a result that the site has taken. */
  async confirm(openChat: OpenChat, transcript: Transcript): Promise<void> {
    const { outbox, inbox } = openChat.chat;
    if (!outbox) return;
    const answered = inbox?.answers === outbox.marker && transcript.shows(outbox.marker);
    if (outbox.state !== "taken" && !answered) return;
    if (outbox.turn) await openChat.act(outbox.turn, "delivered");
    await openChat.change({ outbox: null, introduced: true });
  }

  /** Gives up the lease, so that another tab or the next run of the browser need not wait for it to end. */
  async release(openChat: OpenChat): Promise<void> {
    const turn = this.lease?.turn;
    this.lease = undefined;
    if (turn && turn === openChat.undelivered?.id) await openChat.act(turn, "release");
  }

  /** Takes out a result that a newer reply has outdated. The last result may be there because the user pasted it. */
  clearLeftover({ turns }: OpenChat): void {
    const composer = this.controls.composer();
    if (!composer || !isOwnMessage(readComposer(composer))) return;
    if (turns.slice(0, -1).some(({ message }) => message && holds(composer, message))) {
      setComposer(composer, "");
    }
  }

  private async claim({ openChat, outbox: { turn } }: Delivery): Promise<boolean> {
    if (!turn || (this.lease?.turn === turn && Date.now() - this.lease.at < RENEW_MS)) return true;
    const claim = await worker.claim(turn);
    openChat.merge(claim.turn);
    this.lease = claim.granted ? { turn, at: Date.now() } : undefined;
    return claim.granted;
  }

  private async place(delivery: Delivery): Promise<StatusKind> {
    const { openChat, outbox, transcript } = delivery;
    const loading = openChat.chat.introduced && transcript.isEmpty && Date.now() - openChat.openedAt < SITE_TIMEOUT_MS;
    if (loading) return "sending";
    if (delivery.isBusy()) return "replying";
    if (this.controls.limit()) return this.pause(delivery, "limit");
    const composer = this.controls.composer();
    const missingFor = openChat.unchangedFor("composer", String(!composer));
    if (!composer) return missingFor < ABSENCE_MS ? "sending" : "noComposer";

    if (!holds(composer, outbox.text)) {
      const isDraft = holds(composer, outbox.draft);
      if (this.typing.active || !(isDraft || holds(composer, ""))) return "draft";
      if (!delivery.isHere()) return "sending";
      const insertion = await fillComposer(composer, outbox.text, isDraft ? outbox.draft : "");
      if (!delivery.isHere() && holds(composer, outbox.text)) setComposer(composer, "");
      if (!delivery.isHere() || insertion === "interrupted") return "sending";
      if (insertion === "failed") return this.pause(delivery, "notInserted");
    }

    const { sent } = openChat.chat;
    await openChat.lead({
      outbox: {
        ...outbox,
        state: "placed",
        after: sent?.marker === outbox.marker ? outbox.after : (sent?.marker ?? null),
      },
      sent: { marker: outbox.marker, at: Date.now() },
      fault: null,
    });
    openChat.placed = outbox.marker;
    openChat.pressed = undefined;
    return this.press(delivery, composer);
  }

  private press({ openChat, outbox, automatic, isBusy, isHere }: Delivery, composer: HTMLElement): StatusKind {
    if (!automatic || !holds(composer, outbox.text)) return "pressSend";
    if (isBusy() || !isHere()) return "replying";
    const send = this.controls.send();
    const waited = openChat.unchangedFor("send", `${openChat.chat.sent?.at}${!send}`);
    if (!send) return waited < ABSENCE_MS ? "sending" : "noSend";
    if (!isEnabled(send)) return waited < SITE_TIMEOUT_MS ? "sending" : "pressSend";
    if (this.typing.active) return "sending";
    openChat.pressed = outbox.marker;
    send.click();
    return "sending";
  }

  /** Follows a message that this page placed, until there is proof that the site took it or that it did not. */
  private async follow(delivery: Delivery): Promise<StatusKind> {
    const { openChat, outbox, transcript } = delivery;
    const composer = this.controls.composer();
    const unsent = !!composer && markersIn(readComposer(composer)).includes(outbox.marker);
    const pressed = openChat.pressed === outbox.marker;
    if (this.controls.limit()) return this.pause(delivery, "limit");
    if (composer && unsent && !pressed) return this.press(delivery, composer);

    const shown = !unsent && transcript.shows(outbox.marker);
    const busy = delivery.isBusy();
    const waited = openChat.unchangedFor("taking", `${openChat.chat.sent?.at}${unsent}${shown}${busy}`);
    if (shown && transcript.answerTo(outbox.marker)?.element.textContent.trim()) return this.taken(delivery);
    if (busy) return "replying";
    if (waited < (pressed && !shown ? SITE_TIMEOUT_MS : ABSENCE_MS)) return "sending";
    return shown ? this.taken(delivery) : this.pause(delivery, "notTaken");
  }

  /** Decides about a message that an earlier page placed, and that the transcript does not show. */
  private async recover(delivery: Delivery): Promise<StatusKind> {
    const { openChat, outbox, transcript } = delivery;
    if (delivery.isBusy()) return "replying";
    if (transcript.answerTo(outbox.marker)) return this.taken(delivery);
    const wouldShow = !outbox.again && (outbox.after === null || transcript.shows(outbox.after));
    const waited = openChat.unchangedFor("recovery", `${outbox.marker}${wouldShow}`);
    if (waited < (wouldShow ? ABSENCE_MS : SITE_TIMEOUT_MS)) return "sending";
    if (!wouldShow) return this.pause(delivery, "unsure");
    await openChat.change({ outbox: { ...outbox, state: "queued" } });
    return "sending";
  }

  private async taken({ openChat, outbox }: Delivery): Promise<StatusKind> {
    const sent =
      openChat.chat.sent?.marker === outbox.marker ? openChat.chat.sent : { marker: outbox.marker, at: Date.now() };
    await openChat.change({ outbox: { ...outbox, state: "taken" }, sent, introduced: true });
    openChat.placed = outbox.marker;
    return "sending";
  }

  private async pause({ openChat, outbox }: Delivery, pause: Pause): Promise<StatusKind> {
    const again = outbox.again || (pause === "limit" && outbox.state === "placed");
    await openChat.change({ pause, outbox: { ...outbox, state: "queued", again } });
    await this.release(openChat);
    return pause;
  }
}

/** The chat's own tab gets the first chance at a result. A request has no lease, so only that tab may send it. */
function givesWay({ openChat, outbox, tab }: Delivery): boolean {
  if (openChat.chat.tab === tab) return false;
  return outbox.turn === null || openChat.unchangedFor("giving way", outbox.marker) < ABSENCE_MS;
}
