import type { Site } from "../sites/site";
import { Assembler, type Stream } from "../stream/assemble";
import type { Ending, Reply } from "../stream/reply";
import { onSignal } from "../stream/signal";
import { currentAddress } from "./address";
import type { ChatChange, Fault } from "./chat";
import { submit } from "./inbox";
import type { Locator } from "./locate";
import { holdLock } from "./locks";
import { markersIn } from "./markers";
import type { OpenChat } from "./open-chat";
import { sleep, worker } from "./worker";

/** Leaving a page breaks its streams too. A break counts as a fault only if the page is still here after this. */
const DROP_GRACE_MS = 1000;

const isRefusal = (fault: Fault) => fault === "limit" || fault === "tooLong" || fault === "refused";

interface Live {
  stream: Stream;
  address: string;
  /** Null for a chat in which Agent send was not pressed, and undefined until that is known. */
  openChat?: OpenChat | null;
  /** Set once the loop has recorded that it began. */
  begun?: { answers: string | undefined; ours: boolean };
  tied?: boolean;
  stopped?: boolean;
  /** The user went to another chat meanwhile, and the site may have stopped listening. */
  left?: boolean;
  reply?: Reply;
}

/** The stream route: takes each reply that the page receives to the chat that it belongs to. */
export class Streams {
  /** How the last stream ended, for the self-check. */
  lastEnding: Ending | undefined;
  private lives: Live[] = [];

  constructor(
    site: Site,
    private readonly locator: Locator,
    private readonly wake: () => void,
  ) {
    const assembler = new Assembler(site, (stream) => this.open(stream));
    onSignal((signal) => assembler.take(signal));
  }

  /** Whether a reply is arriving for the chat that is showing, or has arrived and is not recorded yet. */
  get isArriving(): boolean {
    const { openChat } = this.locator;
    return this.lives.some((live) =>
      live.openChat ? live.openChat.id === openChat?.id : live.address === currentAddress(),
    );
  }

  get areSeen(): boolean {
    return this.lastEnding !== undefined && this.lastEnding !== "unreadable";
  }

  /** The user pressed the site's Stop. */
  stop(): void {
    for (const live of this.lives.filter(({ openChat }) => openChat?.id === this.locator.openChat?.id)) {
      live.stopped = true;
      live.stream.abandon();
    }
  }

  /** Records what has happened to each stream since the last call. Safe to call again after a failure. */
  async record(): Promise<void> {
    const current = this.locator.openChat;
    for (const live of this.lives) {
      if (live.openChat === undefined) live.openChat = (live.address === this.locator.address && current) || null;
      if (!live.openChat && current && carries(live.stream, current)) live.openChat = current;
      if (live.openChat && live.openChat !== current) {
        const returned = live.openChat.id === current?.id;
        // The site also moves a new chat to its own address, which is no departure.
        live.left ||= live.openChat.chat.introduced;
        if (returned) live.openChat = current;
        if (returned && live.left) live.stream.abandon();
      }
      if (live.openChat && !live.begun && passesOverOpening(live.stream, live.openChat)) {
        await worker.forget(live.openChat.id);
        live.openChat = null;
        this.locator.refresh();
      }
      const { openChat, reply } = live;
      if (openChat) await this.advance(live, openChat, reply);
      if (reply) this.lives = this.lives.filter((other) => other !== live);
    }
  }

  private open(stream: Stream): void {
    const { openChat, address } = this.locator;
    const live: Live = { stream, address: currentAddress() };
    if (address === live.address || (openChat && carries(stream, openChat))) live.openChat = openChat ?? null;
    this.lives.push(live);
    void stream.ended.then(async (reply) => {
      if (reply.ending === "dropped" && !live.stopped) await sleep(DROP_GRACE_MS);
      this.lastEnding = reply.ending;
      live.reply = live.stopped ? { ...reply, ending: "cutOff" } : reply;
      this.wake();
    });
    this.wake();
  }

  private async advance(live: Live, openChat: OpenChat, ended: Reply | undefined): Promise<void> {
    const { ours, answers } = (live.begun ??= await begin(live.stream, openChat));
    const awaited = ours && openChat.chat.outbox?.state === "placed" ? openChat.chat.outbox : null;
    if (!ended && !awaited && live.tied) return;

    const reply = ended ?? live.stream.peek();
    const chatId = live.stream.chatId ?? reply.chatId;
    if (chatId && !openChat.chat.settled && !openChat.chat.chatIds.includes(chatId)) {
      openChat.chat = await worker.tie(openChat.id, chatId);
      this.locator.refresh();
    }
    live.tied = chatId !== undefined;

    // A site can still turn a message down after the request has begun, so only a reply proves that it took it.
    const replied = reply.text !== "" || ended?.ending === "cutOff" || ended?.ending === "filtered";
    if (awaited && replied) await openChat.change({ outbox: { ...awaited, state: "taken" }, introduced: true });
    if (!ended) return;

    if (ended.ending === "complete" && ended.hasRivals) {
      // The reply that the user chooses is taken from the page.
      openChat.rivalled = openChat.chat.sent?.marker;
    } else if (ended.ending === "complete") {
      const reply_id = ended.id ?? `stream:${openChat.chat.sent?.marker}:${await worker.fingerprint(ended.text)}`;
      const pause = openChat.chat.pause === "stopped" ? "stopped" : ended.limit ? "limit" : null;
      const inbox = { reply_id, text: ended.text, source: "stream", answers } as const;
      await openChat.change({ inbox, fault: null, pause, limit: ended.limit ?? null });
      // The loop submits for the chat that is showing, and retries for this one when it shows again.
      if (openChat !== this.locator.openChat && pause !== "stopped") await submit(openChat).catch(() => undefined);
    } else if (ended.ending !== "unreadable" && !isHarmless(live, ended.ending)) {
      await openChat.change({ ...faulted(openChat, ended.ending), limit: ended.limit ?? null });
    }
  }
}

/** Whether another tab is receiving a reply for this chat. */
export async function isArrivingElsewhere(openChat: OpenChat): Promise<boolean> {
  // A page that is served without TLS has no locks.
  const { held = [] } = (await navigator.locks?.query()) ?? {};
  return held.some(({ name }) => name === lockName(openChat));
}

const lockName = (openChat: OpenChat) => `codedrop:${openChat.id}`;

function carries(stream: Stream, { chat }: OpenChat): boolean {
  return !!chat.sent && markersIn(stream.sent).includes(chat.sent.marker);
}

/** Whether the user sent something else in place of the first message, which makes this an ordinary chat. */
function passesOverOpening(stream: Stream, openChat: OpenChat): boolean {
  const { introduced, outbox } = openChat.chat;
  return stream.kind === "new" && !introduced && outbox?.state === "queued" && !carries(stream, openChat);
}

async function begin(stream: Stream, openChat: OpenChat): Promise<NonNullable<Live["begun"]>> {
  holdLock(lockName(openChat), stream.ended);
  const { sent, outbox } = openChat.chat;
  const ours = carries(stream, openChat) || (outbox?.state === "placed" && openChat.pressed === outbox.marker);
  if (stream.kind === "replay") return { ours, answers: sent?.marker };

  // The page route cannot tell a second answer to a message from the first, so if this page goes away
  // before the stream ends, the user must hear that a reply was missed.
  const answers = openChat.unanswered;
  const fault = answers ? null : "dropped";
  // A request that is still queued gives way to whatever the user sent in its place.
  const kept = outbox?.state === "queued" && (outbox.draft || outbox.fromQueue) ? null : outbox;
  if (!ours) await openChat.change({ fault, attendedAt: openChat.turns.length, outbox: kept });
  else if (fault !== openChat.chat.fault) await openChat.change({ fault });
  return { ours, answers };
}

/** Endings that say nothing about the reply itself, which the page may yet show in full. */
function isHarmless({ left, stream }: Live, ending: Fault): boolean {
  return (ending === "dropped" && !!left) || (ending === "refused" && stream.kind === "replay");
}

function faulted({ chat: { outbox } }: OpenChat, fault: Fault): ChatChange {
  if (outbox?.state !== "placed" || !isRefusal(fault)) return { fault };
  return { fault, pause: fault, outbox: { ...outbox, state: "queued", again: true } };
}
