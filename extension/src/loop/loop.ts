import { writable } from "svelte/store";
import { Failure } from "../failure";
import type { ProjectLabel, Turn } from "../generated/bridge";
import { chooseLanguage } from "../i18n";
import { Controls } from "../page/controls";
import { Transcript } from "../page/transcript";
import { Typing } from "../page/typing";
import { defaults } from "../preferences";
import type { Site } from "../sites/site";
import { queued, type Chat, type Outbox } from "./chat";
import { MessageSender } from "./message-sender";
import { submit, wasPartial } from "./inbox";
import { Locator } from "./locate";
import { resultMarker } from "./markers";
import { PageRoute } from "./page-route";
import { pauseBefore } from "./pauses";
import { recheckAfter, type Status, type StatusKind } from "./status";
import { isArrivingElsewhere, Streams } from "./streams";
import type { OpenChat } from "./open-chat";
import { sleep, worker } from "./worker";

/** The page changes many times a second while a reply is written. */
const MUTATION_PAUSE_MS = 120;

/** What the overlay draws. */
export interface View {
  status: Status;
  project: ProjectLabel | null;
  chat: Chat | undefined;
  turns: readonly Turn[];
  /** There is a message that the chat has yet to get. */
  hasOutgoing: boolean;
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
  private readonly pageRoute: PageRoute;

  private settings = { tab: -1, preferences: defaults };
  private project: ProjectLabel | null = null;
  private stale = { settings: true, project: true };
  private woken = Promise.withResolvers<undefined>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(readonly site: Site) {
    this.controls = new Controls(site);
    this.locator = new Locator(site, this.wake);
    this.streams = new Streams(site, this.locator, this.wake);
    this.sender = new MessageSender(this.controls, this.typing);
    this.pageRoute = new PageRoute(site, this.controls);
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
        (kind): Status => ({ kind }),
        (error): Status => ({ kind: "failure", failure: Failure.from(error) }),
      );
      if (status.failure?.code === "interrupted") {
        this.refresh();
        await sleep(MUTATION_PAUSE_MS);
        continue;
      }
      this.publish(status);
      if (status.failure?.code === "orphaned") return;
      const unattended = !this.locator.openChat && document.hidden;
      const ms = this.locator.isTying ? MUTATION_PAUSE_MS : unattended ? undefined : recheckAfter(status);
      await (ms === undefined ? this.woken.promise : Promise.race([this.woken.promise, sleep(ms)]));
    }
  }

  /** The message that should go to the chat next. */
  outgoing({ chat: { outbox }, undelivered }: OpenChat): Outbox | undefined {
    if (outbox && (outbox.turn === null || outbox.turn === undelivered?.id)) return outbox;
    if (!undelivered?.message) return undefined;
    return queued(resultMarker(undelivered.id), undelivered.message, { turn: undelivered.id });
  }

  private publish(status: Status): void {
    const { openChat } = this.locator;
    const project = openChat?.chat.project ?? this.project;
    this.view.set({
      status,
      project,
      chat: openChat?.chat,
      turns: openChat?.turns ?? [],
      hasOutgoing: !!openChat && !!this.outgoing(openChat),
    });
  }

  private watchPage(): void {
    let pending = false;
    const changed = async () => {
      if (pending || (document.hidden && !this.locator.openChat && this.locator.path === location.pathname)) return;
      pending = true;
      await sleep(MUTATION_PAUSE_MS);
      pending = false;
      this.wake();
    };
    new MutationObserver(changed).observe(document.body, { childList: true, characterData: true, subtree: true });
    addEventListener("input", changed, true);
    addEventListener("focus", this.refresh);
    document.addEventListener("visibilitychange", this.refresh);
    addEventListener("click", (event) => this.noticeStop(event), true);
  }

  private noticeStop({ target }: Event): void {
    const { openChat } = this.locator;
    if (!openChat || !(target instanceof Element) || !this.controls.isStop(target)) return;
    if (this.streams.isArriving) return this.streams.stop();
    void this.exclusively(() => openChat.change({ fault: "cutOff" })).then(this.wake, this.refresh);
  }

  private async step(): Promise<StatusKind> {
    await this.renew("settings", async () => {
      const settings = await worker.settings();
      this.settings = settings;
      this.controls.repairs = settings.repairs;
      chooseLanguage(settings.preferences.language);
    });
    const openChat = await this.locator.locate(this.settings.tab, this.transcript);
    const path = this.locator.path;
    // A reply is stored even while the app is off.
    const loading = openChat?.stale ? openChat.load() : undefined;
    await loading?.catch(() => undefined);
    await this.streams.record();
    await loading;
    if (openChat) return this.advance(openChat, () => location.pathname === path);

    await this.renew("project", async () => {
      this.project = null;
      this.project = await worker.project();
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
    if (openChat.chat.outbox) await this.sender.confirm(openChat, this.transcript());
    if (openChat.chat.pause !== "stopped") await submit(openChat);
    openChat.watch();
    this.sender.clearLeftover(openChat);

    const { last } = openChat;
    if (last?.state === "waiting" && openChat.chat.attendedAt < openChat.turns.length) {
      // The user has to answer this turn, so the count of turns without them starts after it.
      await openChat.change({ attendedAt: openChat.turns.length });
    }
    if (last && last.state !== "done") return last.state === "waiting" ? "approval" : "running";
    if (openChat.turns.some(({ undo }) => undo === "asking")) return "undoApproval";

    const outbox = this.outgoing(openChat);
    if (outbox && outbox !== openChat.chat.outbox) await this.pauseIfDue(openChat);
    const { pause, fault } = openChat.chat;
    if (pause) {
      await this.sender.release(openChat);
      return pause;
    }
    if (fault && outbox !== openChat.chat.outbox) {
      // Where streams are seen, they alone say how a reply ended.
      if (!this.streams.isArriving && !this.streams.areSeen) await this.pageRoute.noticeRetry(openChat);
      return this.isBusy() ? "replying" : fault;
    }
    if (!this.streams.isArriving && (await isArrivingElsewhere(openChat))) return "otherTab";

    const transcript = this.transcript();
    if (outbox) {
      const { tab, preferences } = this.settings;
      const automatic = preferences.sending !== "manual";
      return this.sender.deliver({ openChat, outbox, transcript, tab, automatic, isBusy: this.isBusy, isHere });
    }
    if (this.streams.isArriving) return "replying";
    if (openChat.isBehind(transcript)) return "behind";
    if (openChat.unanswered) return this.pageRoute.read(openChat, openChat.unanswered, transcript);
    if (!last) return "idle";
    return last.calls.length === 0 ? "finished" : "cancelled";
  }

  private async pauseIfDue(openChat: OpenChat): Promise<void> {
    if (openChat.chat.pause || openChat.chat.resumedAt >= openChat.turns.length) return;
    const { maxTurns } = this.settings.preferences;
    const pause = wasPartial(openChat) ? "partial" : pauseBefore(openChat.turns, openChat.chat, maxTurns);
    if (pause) await openChat.change({ pause });
  }
}
