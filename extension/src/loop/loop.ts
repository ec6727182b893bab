import { writable } from "svelte/store";
import { Failure } from "../failure";
import type { ProjectLabel, QueuedRequest, Task, Turn } from "../generated/bridge";
import { chooseLanguage } from "../i18n";
import { Controls } from "../page/controls";
import { Transcript } from "../page/transcript";
import { isOurs } from "../page/tree";
import { Typing } from "../page/typing";
import { defaults, type Control } from "../preferences";
import type { Site } from "../sites/site";
import { currentAddress } from "./address";
import { Awake } from "./awake";
import { queued, type Chat, type Outbox } from "./chat";
import { MessageSender } from "./message-sender";
import { submit, wasPartial } from "./inbox";
import { Locator } from "./locate";
import { resultMarker } from "./markers";
import { Packer } from "./packer";
import { PageRoute } from "./page-route";
import { pauseBefore } from "./pauses";
import { askAgain, restartChat, wasInterrupted } from "./reload";
import { enqueueQueued, isOutdated } from "./requests";
import { SentCheck, type Typed } from "./sent-check";
import { isAtWork, recheckAfter, type Status, type StatusKind } from "./status";
import { isArrivingElsewhere, Streams } from "./streams";
import type { OpenChat } from "./open-chat";
import { sleep, worker } from "./worker";

/** The page changes many times a second while a reply is written. */
const MUTATION_PAUSE_MS = 120;
/** How long a site may take to show its Stop button for a message that it was sent. */
const STOP_WITHIN_MS = 10_000;
/** How long the chat's own tab has to send the queued requests, before another does. */
const GIVE_WAY_MS = 5000;

/** What the overlay draws. */
export interface View {
  status: Status;
  project: ProjectLabel | null;
  /** The projects that a new chat could work in. */
  projects: readonly ProjectLabel[];
  chat: Chat | undefined;
  queued: readonly QueuedRequest[];
  turns: readonly Turn[];
  tasks: readonly Task[];
  /** There is a message that the chat has yet to get. */
  hasOutgoing: boolean;
  quotesCode: boolean;
}

/**
 * The chat loop of one tab.
 *
 * It keeps no plan of its own. Each step looks at the stored chat, the engine's turns and the page, and does the
 * one thing that they call for. So it can be ended at any point, and the next page takes up where it left off.
 */
export class Loop {
  readonly view = writable<View | undefined>();
  readonly controls: Controls;
  readonly typing = new Typing();
  readonly locator: Locator;
  readonly streams: Streams;
  readonly sender: MessageSender;
  readonly pageRoute: PageRoute;
  readonly packer: Packer;
  readonly sentCheck: SentCheck;
  pointedAt: Control[] = [];

  private settings = { tab: -1, preferences: defaults };
  private project: ProjectLabel | null = null;
  private projects: ProjectLabel[] = [];
  private stale = { settings: true, project: true };
  private woken = Promise.withResolvers<undefined>();
  private readonly awake = new Awake();
  /** Until when the site's Stop is pressed as soon as it shows. */
  private stopsReplyUntil = 0;
  /** The turn whose result the user has told to go at once. */
  private hurried: string | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  /** `site` is renewed in place when the user points at something or imports a file. */
  constructor(readonly site: Site) {
    this.controls = new Controls(site);
    this.locator = new Locator(site, this.wake);
    this.streams = new Streams(site, this.locator, this.wake);
    this.packer = new Packer(site);
    this.sentCheck = new SentCheck(this.wake);
    this.sender = new MessageSender(this.controls, this.typing, this.packer);
    this.pageRoute = new PageRoute(site, this.controls, this.typing);
  }

  readonly wake = (): void => this.woken.resolve(undefined);

  /** Reads everything again at the next step. */
  readonly refresh = (): void => {
    this.stale = { settings: true, project: true };
    this.locator.refresh();
    this.wake();
  };

  readonly isBusy = (): boolean => this.streams.isArriving || this.controls.isWriting();

  readonly transcript = (): Transcript => new Transcript(this.site, this.controls.composer());

  /** Runs `task` between steps. */
  exclusively<Value>(task: () => Promise<Value>): Promise<Value> {
    const result = this.queue.then(task);
    this.queue = result.catch(() => undefined);
    return result;
  }

  async run(): Promise<void> {
    this.watchPage();
    for (;;) {
      this.woken = Promise.withResolvers();
      const status = await this.exclusively(() => this.step()).then(
        (kind): Status => ({ kind, seconds: Math.ceil((this.notBefore() - Date.now()) / 1000) }),
        (error): Status => ({ kind: "failure", failure: Failure.from(error) }),
      );
      if (status.failure?.code === "interrupted") {
        this.refresh();
        await sleep(MUTATION_PAUSE_MS);
        continue;
      }
      this.awake.keep(isAtWork(status));
      if (status.failure?.code === "site_off") {
        this.view.set(undefined);
        await this.woken.promise;
        continue;
      }
      this.publish(status);
      if (status.failure?.code === "orphaned") return;
      const unattended = !this.locator.openChat && document.hidden;
      const ms = this.locator.isTying
        ? MUTATION_PAUSE_MS
        : unattended
          ? undefined
          : recheckAfter(status, !!this.locator.openChat?.queued?.length);
      await (ms === undefined ? this.woken.promise : Promise.race([this.woken.promise, sleep(ms)]));
    }
  }

  /** The message that should go to the chat next. */
  outgoing({ chat: { outbox }, undelivered }: OpenChat): Outbox | undefined {
    if (outbox && (outbox.turn === null || outbox.turn === undelivered?.id)) {
      // An undo rewrites a result that has not gone yet.
      const isWaitingResult = outbox.state === "queued" && outbox.marker === resultMarker(outbox.turn ?? "");
      return isWaitingResult && undelivered?.message ? { ...outbox, text: undelivered.message } : outbox;
    }
    // The result of a finished task goes in front of the next request.
    if (!undelivered?.message || undelivered.finished) return undefined;
    return queued(resultMarker(undelivered.id), undelivered.message, { turn: undelivered.id });
  }

  /** Ends the pause before the result that is waiting. */
  hurry({ undelivered }: OpenChat): void {
    this.hurried = undelivered?.id;
  }

  /** Presses the site's Stop, now or as soon as the reply to our last message begins. */
  stopReply(openChat: OpenChat): void {
    if (this.isBusy() || openChat.unanswered) this.stopsReplyUntil = Date.now() + STOP_WITHIN_MS;
  }

  private pressStopIfDue({ chat }: OpenChat): void {
    if (chat.pause !== "stopped") this.stopsReplyUntil = 0;
    const button = Date.now() < this.stopsReplyUntil && this.controls.stop();
    if (!button) return;
    this.stopsReplyUntil = 0;
    button.click();
  }

  /** When the result that is waiting may be sent automatically. The time that its calls took counts as a pause. */
  private notBefore(): number {
    const { sending, pauseSeconds } = this.settings.preferences;
    const { openChat } = this.locator;
    const turn = openChat?.undelivered;
    if (!turn || sending === "manual" || this.hurried === turn.id) return 0;
    const outbox = this.outgoing(openChat);
    const goesByItself = outbox?.marker === resultMarker(turn.id) || !!outbox?.fromQueue;
    return goesByItself ? Math.min(turn.created_at, Date.now()) + pauseSeconds * 1000 : 0;
  }

  private publish(status: Status): void {
    const { openChat } = this.locator;
    const project = openChat?.chat.project ?? this.project;
    this.view.set({
      status,
      project,
      projects: this.projects,
      chat: openChat?.chat,
      queued: openChat?.queued ?? [],
      turns: openChat?.turns ?? [],
      tasks: openChat?.tasks ?? [],
      quotesCode: this.settings.preferences.quoteCode,
      hasOutgoing: !!openChat && !!this.outgoing(openChat),
    });
  }

  private watchPage(): void {
    let pending = false;
    const changed = async () => {
      const isIdle = document.hidden && !this.locator.openChat && this.locator.address === currentAddress();
      if (pending || isIdle) return;
      pending = true;
      await sleep(MUTATION_PAUSE_MS);
      pending = false;
      this.wake();
    };
    const mutated = () => {
      this.controls.discovery.pageChanged();
      if (!this.streams.areSeen) this.pageRoute.noticeWriting();
      void changed();
    };
    new MutationObserver(mutated).observe(document.body, { childList: true, characterData: true, subtree: true });
    for (const type of ["input", "hashchange", "popstate"]) addEventListener(type, changed, true);
    // Discovery must see the composer empty, and the user may type before the next step.
    addEventListener("focusin", () => this.observe(), true);
    addEventListener("focus", this.refresh);
    document.addEventListener("visibilitychange", this.refresh);
    document.addEventListener("resume", () => {
      // A frozen page did not change because it could not, so none of that time counts as quiet.
      this.locator.openChat?.forgetWaits();
      this.refresh();
    });
    addEventListener("click", (event) => this.noticeClick(event), true);
    addEventListener("keydown", (event) => event.key === "Enter" && this.noticeUser(event), true);
  }

  private observe(): void {
    const { openChat } = this.locator;
    this.controls.observe(!!openChat?.unanswered && openChat.chat.outbox?.state !== "queued");
  }

  private noticeClick(event: Event): void {
    const { openChat } = this.locator;
    const [target] = event.composedPath();
    if (!openChat || !(target instanceof Element) || isOverlay(event.target)) return;
    if (!this.controls.isStop(target)) return this.noticeUser(event);
    if (this.streams.isArriving) return this.streams.stop();
    void this.exclusively(() => openChat.change({ fault: "cutOff" })).then(this.wake, this.refresh);
  }

  /** Where no stream tells of a regenerated reply or one to the user's own message, the page route looks out for it. */
  private noticeUser(event: Event): void {
    const { openChat } = this.locator;
    const marker = openChat?.chat.sent?.marker;
    if (!event.isTrusted || isOverlay(event.target)) return;
    // The next reply may be one that the user asks for now.
    this.stopsReplyUntil = 0;
    if (!marker || openChat.unanswered) return;
    if (!this.streams.areSeen && openChat.last?.source !== "stream")
      this.pageRoute.noticeUser(marker, this.transcript());
  }

  private async step(): Promise<StatusKind> {
    await this.renew("settings", async () => {
      const { site, learned, pointedAt, ...settings } = await worker.settings();
      this.settings = settings;
      this.pointedAt = pointedAt;
      this.packer.learned = learned;
      Object.assign(this.site, { attachment: undefined, codeSourceAttribute: undefined }, site);
      chooseLanguage(settings.preferences);
    });
    const openChat = await this.locator.locate(this.settings.tab, this.transcript);
    const { address } = this.locator;
    this.observe();
    // A reply is stored even while the app is off.
    const loading = openChat?.stale ? openChat.load() : undefined;
    await loading?.catch(() => undefined);
    if (openChat) await this.sentCheck.record(openChat);
    await this.streams.record();
    await loading;
    if (openChat) return this.advance(openChat, () => currentAddress() === address);

    await this.renew("project", async () => {
      this.project = null;
      this.projects = [];
      ({ all: this.projects, chosen: this.project } = await worker.projects());
      if (!this.project) throw new Failure("no_project");
    });
    return "idle";
  }

  private async renew(part: "settings" | "project", read: () => Promise<void>): Promise<void> {
    if (!this.stale[part]) return;
    this.stale[part] = false;
    await read().catch((error) => {
      this.stale[part] = true;
      throw error;
    });
  }

  private async advance(openChat: OpenChat, isHere: () => boolean): Promise<StatusKind> {
    this.pressStopIfDue(openChat);
    if (openChat.chat.outbox) await this.sender.confirm(openChat, this.transcript());
    if (openChat.chat.pause !== "stopped") await submit(openChat);
    openChat.watch();
    if (openChat.last && isHere() && !this.locator.isTying) openChat.tellAddress();
    this.sender.clearLeftover(openChat);

    const { last } = openChat;
    const marker = openChat.chat.sent?.marker;
    const isHeld = openChat.chat.pause === "stopped" || !!openChat.chat.fault;
    if (marker && !isHeld && this.pageRoute.hasFurther(openChat, marker, this.transcript)) {
      return this.pageRoute.read(openChat, marker, this.transcript());
    }
    if (last?.state === "waiting" && openChat.chat.attendedAt < openChat.turns.length) {
      // The user has to answer this turn, so the count of turns without them starts after it.
      await openChat.change({ attendedAt: openChat.turns.length });
    }
    if (last && last.state !== "done") return last.state === "waiting" ? "approval" : "running";
    if (openChat.turns.some(({ undo }) => undo === "asking")) return "undoApproval";

    if (isOutdated(openChat)) await openChat.change({ outbox: null });
    if (this.outgoing(openChat) && !this.hasStoredOutgoing(openChat)) await this.pauseIfDue(openChat);
    if (this.maySendQueued(openChat)) await enqueueQueued(openChat);
    const outbox = this.outgoing(openChat);
    const isStored = this.hasStoredOutgoing(openChat);
    const { pause, fault } = openChat.chat;
    if (pause) {
      await this.sender.release(openChat);
      return pause;
    }
    if (fault && !isStored) {
      // Where streams are seen, they alone say how a reply ended.
      if (!this.streams.isArriving && !this.streams.areSeen) await this.pageRoute.noticeRetry(openChat);
      return this.isBusy() ? "replying" : fault;
    }
    if (!this.streams.isArriving && (await isArrivingElsewhere(openChat))) return "otherTab";

    if (openChat.isLost && !(await restartChat(openChat, outbox, this.controls))) {
      if (openChat.chat.restart) return "restarting";
      this.refresh();
      return "idle";
    }

    const transcript = this.transcript();
    if (outbox) {
      const { tab, preferences } = this.settings;
      const automatic = preferences.sending !== "manual";
      const { isBusy, onPlaced } = this;
      const notBefore = this.notBefore();
      return this.sender.deliver({ openChat, outbox, transcript, tab, automatic, notBefore, isBusy, isHere, onPlaced });
    }
    if (this.streams.isArriving) return "replying";
    if (openChat.isBehind(transcript)) return "behind";
    if (openChat.unanswered && !this.isBusy() && this.controls.limit()) return this.stopAtLimit(openChat);
    if (openChat.unanswered) return this.readReply(openChat, openChat.unanswered, transcript);
    if (!last) return "idle";
    if (last.calls.length > 0 && !last.finished) return "cancelled";
    return openChat.hasNews ? "untold" : "finished";
  }

  private hasStoredOutgoing(openChat: OpenChat): boolean {
    const outbox = this.outgoing(openChat);
    return !!outbox && outbox.marker === openChat.chat.outbox?.marker;
  }

  /** Whether nothing stands before the queued requests: no reply is due, and no other message is on its way. */
  private maySendQueued(openChat: OpenChat): boolean {
    const { pause, fault, inbox, tab } = openChat.chat;
    if (!openChat.queued?.length || pause || fault || inbox || openChat.unanswered) return false;
    const mayLead = tab === this.settings.tab || openChat.unchangedFor("queue", openChat.last?.id ?? "") > GIVE_WAY_MS;
    return mayLead && !this.hasStoredOutgoing(openChat) && !this.isBusy() && !openChat.isBehind(this.transcript());
  }

  private readonly onPlaced = (message: Typed | undefined): void => {
    this.sentCheck.watch(message);
    if (message) this.pageRoute.expect(message.marker);
  };

  /** The site took the message, and shows a limit in place of a reply. */
  private async stopAtLimit(openChat: OpenChat): Promise<StatusKind> {
    await openChat.change({ pause: "limit", limit: this.controls.limit() });
    return "limit";
  }

  private async readReply(openChat: OpenChat, marker: string, transcript: Transcript): Promise<StatusKind> {
    const status = await this.pageRoute.read(openChat, marker, transcript);
    // A site with a decoder writes its replies on its server, so they outlive the page.
    const isLost = (status === "replyNotFound" || status === "cutOff") && !this.site.decoder;
    if (!isLost || !wasInterrupted(openChat, this.settings.tab) || !transcript.shows(marker)) return status;
    await askAgain(openChat, status);
    return "askingAgain";
  }

  private async pauseIfDue(openChat: OpenChat): Promise<void> {
    if (openChat.chat.pause || openChat.chat.resumedAt >= openChat.turns.length) return;
    const { maxTurns } = this.settings.preferences;
    const pause = wasPartial(openChat) ? "partial" : pauseBefore(openChat.turns, openChat.chat, maxTurns);
    if (pause) await openChat.change({ pause });
  }
}

const isOverlay = (target: EventTarget | null): boolean => target instanceof Element && isOurs(target);
