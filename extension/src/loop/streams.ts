import type { Site } from "../sites/site";
import { Assembler, type Stream } from "../stream/assemble";
import type { Ending, Reply } from "../stream/reply";
import { onSignal } from "../stream/signal";
import type { ChatChange, Fault } from "./chat";
import { fingerprint, submit } from "./inbox";
import type { Locator } from "./locate";
import { markersIn } from "./markers";
import type { Visit } from "./visit";
import { sleep, worker } from "./worker";

/** Leaving a page breaks its streams too. A break counts as a fault only if the page is still here after this. */
const DROP_GRACE_MS = 1000;

const isRefusal = (fault: Fault) => fault === "limit" || fault === "tooLong" || fault === "refused";

interface Live {
  stream: Stream;
  path: string;
  /** Null for a chat in which Agent send was not pressed, and undefined until that is known. */
  visit?: Visit | null;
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
    const { visit } = this.locator;
    return this.lives.some((live) => (live.visit ? live.visit.id === visit?.id : live.path === location.pathname));
  }

  get areSeen(): boolean {
    return this.lastEnding !== undefined && this.lastEnding !== "unreadable";
  }

  /** The user pressed the site's Stop. */
  stop(): void {
    for (const live of this.lives.filter(({ visit }) => visit?.id === this.locator.visit?.id)) {
      live.stopped = true;
      live.stream.abandon();
    }
  }

  /** Records what has happened to each stream since the last call. Safe to call again after a failure. */
  async record(): Promise<void> {
    const current = this.locator.visit;
    for (const live of this.lives) {
      if (live.visit === undefined) live.visit = (live.path === this.locator.path && current) || null;
      if (!live.visit && current && carries(live.stream, current)) live.visit = current;
      if (live.visit && live.visit !== current) {
        const returned = live.visit.id === current?.id;
        // The site also moves a new chat to its own address, which is no departure.
        live.left ||= live.visit.chat.introduced;
        if (returned) live.visit = current;
        if (returned && live.left) live.stream.abandon();
      }
      if (live.visit && !live.begun && passesOverOpening(live.stream, live.visit)) {
        await worker.forget(live.visit.id);
        live.visit = null;
        this.locator.refresh();
      }
      const { visit, reply } = live;
      if (visit) await this.advance(live, visit, reply);
      if (reply) this.lives = this.lives.filter((other) => other !== live);
    }
  }

  private open(stream: Stream): void {
    const { visit, path } = this.locator;
    const live: Live = { stream, path: location.pathname };
    if (path === live.path || (visit && carries(stream, visit))) live.visit = visit ?? null;
    this.lives.push(live);
    void stream.ended.then(async (reply) => {
      if (reply.ending === "dropped" && !live.stopped) await sleep(DROP_GRACE_MS);
      this.lastEnding = reply.ending;
      live.reply = live.stopped ? { ...reply, ending: "cutOff" } : reply;
      this.wake();
    });
    this.wake();
  }

  private async advance(live: Live, visit: Visit, ended: Reply | undefined): Promise<void> {
    const { ours, answers } = (live.begun ??= await begin(live.stream, visit));
    const awaited = ours && visit.chat.outbox?.state === "placed" ? visit.chat.outbox : null;
    if (!ended && !awaited && live.tied) return;

    const reply = ended ?? live.stream.peek();
    const chatId = live.stream.chatId ?? reply.chatId;
    if (chatId && !visit.chat.settled && !visit.chat.chatIds.includes(chatId)) {
      visit.chat = await worker.tie(visit.id, chatId);
      this.locator.refresh();
    }
    live.tied = chatId !== undefined;

    // A site can still turn a message down after the request has begun, so only a reply proves that it took it.
    const replied = reply.text !== "" || ended?.ending === "cutOff" || ended?.ending === "filtered";
    if (awaited && replied) await visit.change({ outbox: { ...awaited, state: "taken" }, introduced: true });
    if (!ended) return;

    if (ended.ending === "complete") {
      const reply_id = ended.id ?? `stream:${visit.chat.sent?.marker}:${await fingerprint(ended.text)}`;
      const pause = visit.chat.pause === "stopped" ? "stopped" : ended.quotaSpent ? "limit" : null;
      await visit.change({ inbox: { reply_id, text: ended.text, source: "stream", answers }, fault: null, pause });
      // The loop submits for the chat that is showing, and retries for this one when it shows again.
      if (visit !== this.locator.visit && pause !== "stopped") await submit(visit).catch(() => undefined);
    } else if (ended.ending !== "unreadable" && !isHarmless(live, ended.ending)) {
      await visit.change(faulted(visit, ended.ending));
    }
  }
}

/** Whether another tab is receiving a reply for this chat. */
export async function isArrivingElsewhere(visit: Visit): Promise<boolean> {
  const { held = [] } = await navigator.locks.query();
  return held.some(({ name }) => name === lockName(visit));
}

const lockName = (visit: Visit) => `codedrop:${visit.id}`;

function carries(stream: Stream, { chat }: Visit): boolean {
  return !!chat.sent && markersIn(stream.sent).includes(chat.sent.marker);
}

/** Whether the user sent something else in place of the first message, which makes this an ordinary chat. */
function passesOverOpening(stream: Stream, visit: Visit): boolean {
  const { introduced, outbox } = visit.chat;
  return stream.kind === "new" && !introduced && outbox?.state === "queued" && !carries(stream, visit);
}

async function begin(stream: Stream, visit: Visit): Promise<NonNullable<Live["begun"]>> {
  void navigator.locks.request(lockName(visit), { mode: "shared" }, () => stream.ended);
  const { sent, outbox } = visit.chat;
  const ours = carries(stream, visit) || (outbox?.state === "placed" && visit.pressed === outbox.marker);
  if (stream.kind === "replay") return { ours, answers: sent?.marker };

  // The page route cannot tell a second answer to a message from the first, so if this page goes away
  // before the stream ends, the user must hear that a reply was missed.
  const answers = visit.unanswered;
  const fault = answers ? null : "dropped";
  // A request that is still queued gives way to whatever the user sent in its place.
  const kept = outbox?.state === "queued" && outbox.draft ? null : outbox;
  if (!ours) await visit.change({ fault, attendedAt: visit.turns.length, outbox: kept });
  else if (fault !== visit.chat.fault) await visit.change({ fault });
  return { ours, answers };
}

/** Endings that say nothing about the reply itself, which the page may yet show in full. */
function isHarmless({ left, stream }: Live, ending: Fault): boolean {
  return (ending === "dropped" && !!left) || (ending === "refused" && stream.kind === "replay");
}

function faulted({ chat: { outbox } }: Visit, fault: Fault): ChatChange {
  if (outbox?.state !== "placed" || !isRefusal(fault)) return { fault };
  return { fault, pause: fault, outbox: { ...outbox, state: "queued", again: true } };
}
