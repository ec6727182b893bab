import type { Turn } from "../generated/bridge";
import { fillComposer, holds, pressEnter, readComposer, setComposer } from "../page/composer";
import type { Controls } from "../page/controls";
import { isEnabled } from "../page/discover/buttons";
import type { Transcript } from "../page/transcript";
import type { Typing } from "../page/typing";
import { currentAddress } from "./address";
import type { Chat, Outbox, Pause } from "./chat";
import { isOwnMessage, markersIn, openingMarker, resultMarker } from "./markers";
import type { Packer } from "./packer";
import { wordsWith } from "./requests";
import type { Typed } from "./sent-check";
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
  /** The time before which a result is not sent automatically. */
  notBefore: number;
  /** Called with a message that is in the composer, and with nothing if the user has changed it there. */
  onPlaced(message: Typed | undefined): void;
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
    private readonly packer: Packer,
  ) {}

  async deliver(delivery: Delivery): Promise<StatusKind> {
    const { openChat, outbox, transcript } = delivery;
    const here = outbox.state === "placed" && openChat.placed === outbox.marker;
    // Some pages draw a preview of the draft in their transcript.
    const isSent = transcript.shows(outbox.marker) && !this.isInComposer(outbox);
    if (!here && !outbox.again && isSent) return this.taken(delivery);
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
    if (outbox.receipt) await worker.told(openChat.id, outbox.receipt);
    if (outbox.receipt) await openChat.load();
    // A message that follows an altered one carries the correction.
    const { altered } = openChat.chat;
    await openChat.change({
      outbox: null,
      introduced: true,
      altered: altered?.marker === outbox.marker ? altered : null,
    });
    this.packer.forgetUpload();
  }

  /** Gives up the lease, so that another tab or the next run of the browser need not wait for it to end. */
  async release(openChat: OpenChat): Promise<void> {
    const turn = this.lease?.turn;
    this.lease = undefined;
    if (turn && turn === openChat.undelivered?.id) await openChat.act(turn, "release");
  }

  /** Takes out a result that a newer reply has outdated. The last result may be there because the user pasted it. */
  clearLeftover({ turns, chat: { outbox } }: OpenChat): void {
    const composer = this.controls.composer();
    if (!composer || !isOwnMessage(readComposer(composer))) return;
    const isLeft = ({ id, message }: Turn) =>
      [message, outbox?.marker === resultMarker(id) && outbox.typed].some((text) => text && holds(composer, text));
    if (turns.slice(0, -1).some(isLeft)) setComposer(composer, "");
  }

  private isInComposer({ marker }: Outbox): boolean {
    const composer = this.controls.composer();
    return !!composer && markersIn(readComposer(composer)).includes(marker);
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
    const mayBeLoading = openChat.chat.introduced && transcript.isEmpty && !openChat.isLost;
    if (mayBeLoading && Date.now() - openChat.openedAt < SITE_TIMEOUT_MS) return "sending";
    if (delivery.isBusy()) return "replying";
    if (this.controls.limit()) return this.pause(delivery, "limit");
    const composer = this.controls.composer();
    const missingFor = openChat.unchangedFor("composer", String(!composer));
    if (!composer && this.controls.showsRivals()) return "rivals";
    if (!composer) return missingFor < ABSENCE_MS ? "sending" : "noComposer";

    const isDraft = holds(composer, outbox.draft);
    const isOurs = [outbox.text, outbox.typed].some((text) => text && holds(composer, text));
    if (!isOurs && (this.typing.active || !(isDraft || holds(composer, "")))) return "draft";
    if (Date.now() < delivery.notBefore) return "pausing";
    if (!delivery.isHere()) return "sending";
    const message = await this.packer.pack(openChat, outbox, composer, transcript);
    if (!message) return "sending";

    const { typed, form } = message;
    const insertion = await fillComposer(composer, typed, isDraft ? outbox.draft : "", form === "code");
    if (!delivery.isHere() && holds(composer, typed)) setComposer(composer, "");
    if (!delivery.isHere() || insertion === "interrupted") return "sending";
    if (insertion === "failed" && form !== "code") return this.pause(delivery, "notInserted");
    if (insertion === "failed") {
      await this.packer.giveUpForm(composer, false);
      return "sending";
    }

    const { sent, messages = 0 } = openChat.chat;
    const after = sent?.marker === outbox.marker ? outbox.after : (sent?.marker ?? null);
    const placed: Outbox = { ...outbox, state: "placed", after, typed };
    await openChat.lead({
      outbox: placed,
      sent: { marker: outbox.marker, at: Date.now() },
      fault: null,
      messages: outbox.draft ? 1 : messages + (sent?.marker === outbox.marker ? 0 : 1),
      words: wordsWith(openChat, outbox),
      restart: restartAfter(openChat.chat, outbox),
    });
    openChat.placed = outbox.marker;
    openChat.pressed = undefined;
    openChat.entered = undefined;
    delivery.onPlaced(message);
    return this.press({ ...delivery, outbox: placed }, composer);
  }

  private press(delivery: Delivery, composer: HTMLElement): StatusKind {
    const { openChat, outbox, automatic, isBusy, isHere } = delivery;
    const isUntouched = holds(composer, outbox.typed ?? outbox.text);
    if (!isUntouched) delivery.onPlaced(undefined);
    if (!isUntouched || !(automatic || outbox.pressedByUser)) return "pressSend";
    if (isBusy() || !isHere()) return "replying";
    if (this.typing.active) return "sending";
    const send = this.controls.send();
    const entered = openChat.entered === outbox.marker;
    const waited = openChat.unchangedFor("send", `${openChat.chat.sent?.at}${!send}${entered}`);
    if (!send && waited < ABSENCE_MS) return "sending";
    if (!send && entered) return "noSend";
    if (!send) {
      openChat.entered = outbox.marker;
      pressEnter(composer);
      return "sending";
    }
    if (!isEnabled(send)) return waited < SITE_TIMEOUT_MS ? "sending" : "pressSend";
    openChat.pressed = outbox.marker;
    send.click();
    return "sending";
  }

  /** Follows a message that this page placed, until there is proof that the site took it or that it did not. */
  private async follow(delivery: Delivery): Promise<StatusKind> {
    const { openChat, outbox, transcript } = delivery;
    const composer = this.controls.composer();
    const unsent = this.isInComposer(outbox);
    const pressed = openChat.pressed === outbox.marker;
    if (this.controls.limit()) return this.pause(delivery, "limit");
    if (composer && unsent && !pressed) return this.press(delivery, composer);

    const shown = !unsent && transcript.shows(outbox.marker);
    const busy = delivery.isBusy();
    const waited = openChat.unchangedFor("taking", `${openChat.chat.sent?.at}${unsent}${shown}${busy}`);
    if (shown && transcript.answerTo(outbox.marker)?.element.textContent.trim()) return this.taken(delivery);
    if (busy) return "replying";
    const wasSent = pressed || openChat.entered === outbox.marker;
    if (waited < (wasSent && !shown ? SITE_TIMEOUT_MS : ABSENCE_MS)) return "sending";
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
    const limit = this.controls.limit() ?? null;
    await openChat.change({ pause, limit, outbox: { ...outbox, state: "queued", again } });
    if (again) this.packer.forgetUpload();
    await this.release(openChat);
    return pause;
  }
}

/** What would start the chat again if a reload wiped it from the page, once `outbox` is sent. */
function restartAfter({ conversation, chatIds, restart }: Chat, { marker, text }: Outbox): Chat["restart"] {
  const opening = marker === openingMarker(conversation) ? text : restart?.opening;
  return opening && chatIds.length === 0 ? { address: currentAddress(), opening, last: text } : null;
}

/** The chat's own tab gets the first chance at a result. A request has no lease, so only that tab may send it. */
function givesWay({ openChat, outbox, tab }: Delivery): boolean {
  if (openChat.chat.tab === tab) return false;
  return outbox.turn === null || openChat.unchangedFor("giving way", outbox.marker) < ABSENCE_MS;
}
