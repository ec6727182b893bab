import { get, writable } from "svelte/store";
import { Failure } from "../failure";
import type { ChatMessage, Opening } from "../generated/bridge";
import type { MessageKey } from "../i18n";
import { holds, readComposer, setComposer } from "../page/composer";
import { describe } from "../page/point";
import type { Control } from "../preferences";
import type { Outbox } from "./chat";
import type { Loop, View } from "./loop";
import { isOwnMessage, markersIn } from "./markers";
import type { OpenChat } from "./open-chat";
import { enqueue, enqueueQueued, goOn } from "./requests";
import { isAtWork } from "./status";
import { worker } from "./worker";

export type ActionName =
  | "agentSend"
  | "stop"
  | "resume"
  | "sendNow"
  | "showApproval"
  | "remind"
  | "copyMessage"
  | "pasteReply"
  | "newChat"
  | "leave"
  | "pointAtComposer"
  | "pointAtSend"
  | "pointAtReply"
  | "openPopup"
  | "reload";

/** A word to the user about what they just did. */
export type Notice = MessageKey | Failure | { unknownMentions: string[] };

type Outcome = Promise<Notice | undefined>;

/** What the user can do from the page. None of it approves anything. */
export class Actions {
  readonly notice = writable<Notice | undefined>();
  /** The control that the user is being asked to point at. */
  readonly pointing = writable<Control | undefined>();
  /** The files that the user has unticked for the next first message. */
  readonly withheld = new Set<string>();
  private repeatedPaste: string | undefined;

  /** What the view was like when the notice was given. */
  private noticedAt = "";
  /** The marker of the last altered message that the user was told of. */
  private toldAltered: string | undefined;

  constructor(readonly loop: Loop) {
    loop.view.subscribe((view) => view && this.reviewNotice(view));
  }

  async run(name: ActionName): Promise<void> {
    if (name === "reload") return location.reload();
    if (name === "pointAtComposer") return this.pointing.set("composer");
    if (name === "pointAtSend") return this.pointing.set("send");
    if (name === "pointAtReply") return this.pointing.set("reply");
    if (name === "openPopup") return this.perform(() => worker.openPopup());
    if (name === "agentSend") return this.perform(() => this.agentSend());
    return this.inChat((openChat) => this[name](openChat));
  }

  /** Whether a request would be queued, since the model is at work. */
  get steers(): boolean {
    const { openChat } = this.loop.locator;
    const status = get(this.loop.view)?.status;
    if (!openChat?.queued || !openChat.chat.sent || openChat.chat.pause || !status) return false;
    if (openChat.hasWorkLeft) return !openChat.chat.fault;
    return this.loop.isBusy() || (!!openChat.unanswered && isAtWork(status));
  }

  /** Whether the site's Send should do what Agent send does, since the model is at work or news is waiting. */
  get takesOverSend(): boolean {
    const { openChat } = this.loop.locator;
    const composer = this.loop.controls.composer();
    const draft = composer && readComposer(composer).trim();
    const status = get(this.loop.view)?.status.kind;
    if (!draft || !openChat || markersIn(draft).length > 0 || status === "failure" || status === "behind") return false;
    if (this.steers) return true;
    const hasNews = openChat.last?.state === "done" && (!!openChat.undelivered || openChat.hasNews);
    return openChat.chat.introduced && hasNews && !this.loop.isBusy();
  }

  sendWithNews(): Promise<void> {
    return this.perform(() => this.agentSend(true));
  }

  /** The files that would go with the draft. They are asked for only on a click, since the page can read the list. */
  async previewFiles(): Promise<Opening["quoted"] | undefined> {
    let files: Opening["quoted"] | undefined;
    await this.perform(async () => {
      const composer = this.loop.controls.composer();
      const draft = composer && readComposer(composer).trim();
      if (!draft) return "notice.emptyDraft";
      files = await worker.preview(draft);
    });
    return files;
  }

  chooseProject(project: string): Promise<void> {
    this.withheld.clear();
    return this.perform(() => worker.chooseProject(project));
  }

  /** Takes a request out of the queue. Its words go back into the composer, unless that holds a draft. */
  withdraw(id: number): Promise<void> {
    return this.inChat(async (openChat): Outcome => {
      const { outbox } = openChat.chat;
      if (outbox?.receipt && outbox.state !== "queued") return "failure.stale";
      // This message was made with the request in it.
      if (outbox?.receipt) await openChat.change({ outbox: null });
      const { request } = await worker.withdraw(openChat.id, id);
      const composer = this.loop.controls.composer();
      if (composer && holds(composer, "")) setComposer(composer, request);
    });
  }

  /** Opens the page of a turn's task in the app. */
  showTask(turn: string): Promise<void> {
    return this.perform(() => worker.showTask(turn));
  }

  undo(turn: string): Promise<void> {
    return this.inChat((openChat) => openChat.act(turn, "undo"));
  }

  repair(control: Control, element: Element): Promise<void> {
    this.pointing.set(undefined);
    return this.perform(() => worker.repair(control, describe(element, control)));
  }

  private inChat(action: (openChat: OpenChat) => Outcome | Promise<void>): Promise<void> {
    return this.perform(async () => {
      const { openChat } = this.loop.locator;
      return (openChat && (await action(openChat))) ?? undefined;
    });
  }

  private async perform(action: () => Outcome | Promise<void>): Promise<void> {
    this.notice.set(undefined);
    const notice = await this.loop.exclusively<unknown>(action).catch(Failure.from);
    this.notice.set(notice as Notice | undefined);
    this.noticedAt = "";
    this.loop.refresh();
  }

  /** Takes the notice away once it is no longer true, and gives the one that no action of the user's causes. */
  private reviewNotice(view: View): void {
    const notice = get(this.notice);
    if (notice && !this.isStillTrue(notice, view)) this.notice.set(undefined);
    const marker = view.chat?.altered?.marker;
    if (marker && marker !== this.toldAltered && view.turns.some(({ answers }) => answers === marker)) {
      this.toldAltered = marker;
      this.notice.set("notice.altered");
    }
  }

  private isStillTrue(notice: Notice, { status, chat, turns }: View): boolean {
    const composer = this.loop.controls.composer();
    const draft = composer ? readComposer(composer).trim() : "";
    const stage = [status.failure?.code, chat?.conversation, turns.length].join();
    this.noticedAt ||= stage;
    if (typeof notice === "object" && "unknownMentions" in notice) return !!chat;
    switch (notice) {
      case "notice.altered":
        return !!chat;
      case "notice.busy":
        return this.loop.isBusy();
      case "notice.unfinished":
        return turns.some(({ state }) => state !== "done");
      case "notice.emptyDraft":
        return draft === "";
      case "notice.ownDraft":
        return isOwnMessage(draft);
      case "status.behind":
        return status.kind === "behind";
      default:
        return stage === this.noticedAt;
    }
  }

  private async agentSend(pressedByUser = false): Outcome {
    const { controls } = this.loop;
    const composer = controls.composer();
    if (!composer) return void this.pointing.set("composer");
    const draft = readComposer(composer).trim();
    if (!draft) return "notice.emptyDraft";
    if (isOwnMessage(draft)) return "notice.ownDraft";
    const { openChat } = this.loop.locator;
    // A second press, before the first has taken the draft.
    if (openChat?.chat.outbox?.draft === draft && openChat.chat.outbox.state === "queued" && !openChat.chat.pause)
      return;

    // An older app cannot tell, and a conversation that is gone is started anew.
    const unknown = /[@＠]/.test(draft) ? await worker.unknownMentions(openChat?.id, draft).catch(() => []) : [];
    const refusal = openChat && this.steers ? await this.steer(openChat, draft) : await this.send(draft, pressedByUser);
    return refusal ?? (unknown.length > 0 ? { unknownMentions: unknown } : undefined);
  }

  private async steer(openChat: OpenChat, draft: string): Promise<undefined> {
    await worker.steer(openChat.id, draft);
    this.loop.typing.finish();
    const composer = this.loop.controls.composer();
    if (composer && holds(composer, draft)) setComposer(composer, "");
    await openChat.change({ attendedAt: openChat.turns.length });
  }

  private async send(draft: string, pressedByUser: boolean): Outcome {
    if (this.loop.isBusy()) return "notice.busy";
    this.loop.typing.finish();
    this.loop.controls.dismissLimits();
    const { locator } = this.loop;
    const { openChat } = locator;
    if (openChat?.chat.introduced && (await isKnown(openChat))) {
      return this.enqueue(openChat, () => worker.followUp(openChat.id, draft), { draft, pressedByUser });
    }
    const chat = await worker.start(draft, [...this.withheld]);
    this.withheld.clear();
    if (openChat) await worker.forget(openChat.id);
    await locator.enter(chat);
  }

  private async enqueue(openChat: OpenChat, write: () => Promise<ChatMessage>, from?: Partial<Outbox>): Outcome {
    if (openChat.last && openChat.last.state !== "done") return "notice.unfinished";
    if (openChat.isBehind(this.loop.transcript())) return "status.behind";
    await enqueue(openChat, await write(), from);
  }

  private async stop(openChat: OpenChat): Promise<void> {
    this.loop.stopReply(openChat);
    await this.hold(openChat);
  }

  /** Cancels the calls, and lets nothing run or be sent. */
  private async hold(openChat: OpenChat): Promise<void> {
    const { outbox } = openChat.chat;
    const composer = this.loop.controls.composer();
    if (outbox && composer && openChat.pressed !== outbox.marker && holds(composer, outbox.typed ?? outbox.text)) {
      setComposer(composer, outbox.draft);
      await openChat.change({ outbox: { ...outbox, state: "queued" } });
    }
    await openChat.change({ pause: "stopped" });
    if (openChat.last && openChat.last.state !== "done") await openChat.act(openChat.last.id, "cancel");
  }

  private async resume(openChat: OpenChat): Promise<void> {
    this.loop.controls.dismissLimits();
    const hasOutgoing = !!this.loop.outgoing(openChat);
    await openChat.lead({ ...goOn(openChat), ...(hasOutgoing && { fault: null }) });
    // No reply will come that the queued requests could wait for.
    if (openChat.chat.fault && !openChat.hasWorkLeft && !this.loop.isBusy()) await enqueueQueued(openChat);
  }

  private async sendNow(openChat: OpenChat): Promise<void> {
    this.loop.hurry(openChat);
  }

  private async showApproval(openChat: OpenChat): Promise<void> {
    const asking = openChat.turns.findLast(({ state, undo }) => state === "waiting" || undo === "asking");
    if (asking) await openChat.act(asking.id, "show");
  }

  private async remind(openChat: OpenChat): Outcome {
    if (this.loop.isBusy()) return "notice.busy";
    return this.enqueue(openChat, () => worker.reminder(openChat.id));
  }

  /** The user takes over the delivery, so from here on the message counts as sent. */
  private async copyMessage(openChat: OpenChat): Outcome {
    const outbox = this.loop.outgoing(openChat);
    const text = outbox?.text ?? openChat.last?.message;
    if (!text) return "notice.nothingToCopy";
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      return "notice.noClipboard";
    }
    if (!outbox) return "notice.copied";
    openChat.placed = outbox.marker;
    const sent = { marker: outbox.marker, at: Date.now() };
    await openChat.lead({
      ...goOn(openChat),
      outbox: { ...outbox, state: "taken" },
      sent,
      introduced: true,
      fault: null,
    });
    return "notice.copied";
  }

  private async pasteReply(openChat: OpenChat): Outcome {
    const text = await navigator.clipboard.readText().catch(() => undefined);
    if (text === undefined) return "notice.noClipboard";
    if (!text.trim()) return "notice.emptyClipboard";
    // Our own messages hold example calls.
    if (isOwnMessage(text)) return "notice.ownClipboard";
    const name = await worker.fingerprint(text);
    if (openChat.last?.reply_id.endsWith(name) && this.repeatedPaste !== openChat.last.id) {
      this.repeatedPaste = openChat.last.id;
      return "notice.samePaste";
    }
    const answers = openChat.chat.sent?.marker;
    const inbox = { reply_id: `paste:${answers}:${name}`, text, source: "paste", answers } as const;
    await openChat.lead({ ...goOn(openChat), inbox, fault: null });
  }

  private async newChat(openChat: OpenChat): Promise<void> {
    await this.stop(openChat);
    await worker.carryOver(openChat.id, openChat.turns.findLast(({ said }) => said)?.said);
    location.assign(this.loop.site.newChatPath);
  }

  private async leave(openChat: OpenChat): Promise<void> {
    // Leaving must work while the app is off, too.
    await this.hold(openChat).catch(() => undefined);
    await worker.forget(openChat.id);
  }
}

/** Whether the engine still has the conversation. Its project may have been removed. */
async function isKnown(openChat: OpenChat): Promise<boolean> {
  try {
    await openChat.load();
    return true;
  } catch (error) {
    if (Failure.from(error).code === "not_found") return false;
    throw error;
  }
}
