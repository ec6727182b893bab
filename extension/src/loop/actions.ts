import { get, writable } from "svelte/store";
import { Failure } from "../failure";
import type { ChatMessage, Opening } from "../generated/bridge";
import type { MessageKey } from "../i18n";
import { holds, readComposer, setComposer } from "../page/composer";
import { describe } from "../page/point";
import type { Control } from "../preferences";
import { queued, type ChatChange, type Outbox } from "./chat";
import type { Loop, View } from "./loop";
import { isOwnMessage, markersIn, newRequestMarker } from "./markers";
import type { OpenChat } from "./open-chat";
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
export type Notice = MessageKey | Failure;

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

  /** Whether the user's draft should go as with Agent send when they press the site's Send, since news is waiting. */
  get takesOverSend(): boolean {
    const { openChat } = this.loop.locator;
    const composer = this.loop.controls.composer();
    const draft = composer && readComposer(composer).trim();
    if (!draft || !openChat?.chat.introduced || markersIn(draft).length > 0) return false;
    if (openChat.last?.state !== "done" || !(openChat.undelivered || openChat.hasNews)) return false;
    const status = get(this.loop.view)?.status.kind;
    return status !== "failure" && status !== "behind" && !this.loop.isBusy();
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
    const { controls, locator } = this.loop;
    const composer = controls.composer();
    if (!composer) return void this.pointing.set("composer");
    const draft = readComposer(composer).trim();
    if (!draft) return "notice.emptyDraft";
    if (isOwnMessage(draft)) return "notice.ownDraft";
    if (this.loop.isBusy()) return "notice.busy";
    this.loop.typing.finish();
    controls.dismissLimits();

    const { openChat } = locator;
    // A second press, before the first has taken the draft.
    if (openChat?.chat.outbox?.draft === draft && !openChat.chat.pause) return;
    if (openChat?.chat.introduced && (await isKnown(openChat))) {
      return this.enqueue(openChat, await worker.followUp(openChat.id, draft), { draft, pressedByUser });
    }
    const chat = await worker.start(draft, [...this.withheld]);
    this.withheld.clear();
    if (openChat) await worker.forget(openChat.id);
    await locator.enter(chat);
  }

  /** Queues a message of the user's. A result that is still to be delivered goes with it, in front. */
  private async enqueue(openChat: OpenChat, { message, receipt }: ChatMessage, from: Partial<Outbox> = {}): Outcome {
    if (openChat.last && openChat.last.state !== "done") return "notice.unfinished";
    if (openChat.isBehind(this.loop.transcript())) return "status.behind";
    const result = openChat.undelivered;
    const marker = newRequestMarker();
    const text = [result?.message, message, marker].filter(Boolean).join("\n\n");
    const outbox = queued(marker, text, { ...from, receipt, turn: result?.id ?? null });
    await openChat.lead({ ...this.goOn(openChat), outbox, inbox: null, fault: null });
  }

  private goOn({ turns }: OpenChat): ChatChange {
    return { pause: null, attendedAt: turns.length, resumedAt: turns.length };
  }

  private async stop(openChat: OpenChat): Promise<void> {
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
    await openChat.lead({ ...this.goOn(openChat), ...(this.loop.outgoing(openChat) && { fault: null }) });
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
    return this.enqueue(openChat, await worker.reminder(openChat.id));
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
      ...this.goOn(openChat),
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
    await openChat.lead({ ...this.goOn(openChat), inbox, fault: null });
  }

  private async newChat(openChat: OpenChat): Promise<void> {
    await this.stop(openChat);
    await worker.carryOver(openChat.id, openChat.turns.findLast(({ said }) => said)?.said);
    location.assign(this.loop.site.newChatPath);
  }

  private async leave(openChat: OpenChat): Promise<void> {
    // Leaving must work while the app is off, too.
    await this.stop(openChat).catch(() => undefined);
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
