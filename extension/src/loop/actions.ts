import { writable } from "svelte/store";
import { Failure } from "../failure";
import type { MessageKey } from "../i18n";
import { holds, readComposer, setComposer } from "../page/composer";
import { describe } from "../page/point";
import type { Control } from "../preferences";
import { queued, type ChatChange } from "./chat";
import { fingerprint } from "./inbox";
import type { Loop } from "./loop";
import { isOwnMessage, newRequestMarker } from "./markers";
import type { Visit } from "./visit";
import { worker } from "./worker";

export type ActionName =
  | "agentSend"
  | "stop"
  | "resume"
  | "showApproval"
  | "remind"
  | "copyMessage"
  | "pasteReply"
  | "newChat"
  | "leave"
  | "pointAtComposer"
  | "pointAtSend"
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
  private repeatedPaste: string | undefined;

  constructor(private readonly loop: Loop) {}

  async run(name: ActionName): Promise<void> {
    if (name === "reload") return location.reload();
    if (name === "pointAtComposer") return this.pointing.set("composer");
    if (name === "pointAtSend") return this.pointing.set("send");
    if (name === "openPopup") return this.perform(() => worker.openPopup());
    if (name === "agentSend") return this.perform(() => this.agentSend());
    return this.inChat((visit) => this[name](visit));
  }

  undo(turn: string): Promise<void> {
    return this.inChat((visit) => visit.act(turn, "undo"));
  }

  repair(control: Control, element: Element): Promise<void> {
    this.pointing.set(undefined);
    return this.perform(() => worker.repair(control, describe(element)));
  }

  private inChat(action: (visit: Visit) => Outcome | Promise<void>): Promise<void> {
    return this.perform(async () => {
      const { visit } = this.loop.locator;
      return (visit && (await action(visit))) ?? undefined;
    });
  }

  private async perform(action: () => Outcome | Promise<void>): Promise<void> {
    this.notice.set(undefined);
    const notice = await this.loop.exclusively<unknown>(action).catch(Failure.from);
    this.notice.set(notice as Notice | undefined);
    this.loop.refresh();
  }

  private async agentSend(): Outcome {
    const { controls, locator } = this.loop;
    const composer = controls.composer();
    if (!composer) return void this.pointing.set("composer");
    const draft = readComposer(composer).trim();
    if (!draft) return "notice.emptyDraft";
    if (isOwnMessage(draft)) return "notice.ownDraft";
    if (this.loop.isBusy()) return "notice.busy";
    this.loop.typing.finish();
    controls.dismissLimits();

    const { visit } = locator;
    // A second press, before the first has taken the draft.
    if (visit?.chat.outbox?.draft === draft && !visit.chat.pause) return;
    if (visit?.chat.introduced && (await isKnown(visit))) {
      return this.enqueue(visit, (await worker.followUp(visit.id, draft)).message, draft);
    }
    const chat = await worker.start(draft);
    if (visit) await worker.forget(visit.id);
    await locator.enter(chat);
  }

  /** Queues a message of the user's. A result that is still to be delivered goes with it, in front. */
  private async enqueue(visit: Visit, message: string, draft: string): Outcome {
    if (visit.last && visit.last.state !== "done") return "notice.unfinished";
    if (visit.isBehind(this.loop.transcript())) return "status.behind";
    const result = visit.undelivered;
    const marker = newRequestMarker();
    const text = [result?.message, message, marker].filter(Boolean).join("\n\n");
    const outbox = queued(marker, text, { draft, turn: result?.id ?? null });
    await visit.lead({ ...this.goOn(visit), outbox, inbox: null, fault: null });
  }

  private goOn({ turns }: Visit): ChatChange {
    return { pause: null, attendedAt: turns.length, resumedAt: turns.length };
  }

  private async stop(visit: Visit): Promise<void> {
    const { outbox } = visit.chat;
    const composer = this.loop.controls.composer();
    if (outbox && composer && visit.pressed !== outbox.marker && holds(composer, outbox.text)) {
      setComposer(composer, outbox.draft);
      await visit.change({ outbox: { ...outbox, state: "queued" } });
    }
    await visit.change({ pause: "stopped" });
    if (visit.last && visit.last.state !== "done") await visit.act(visit.last.id, "cancel");
  }

  private async resume(visit: Visit): Promise<void> {
    this.loop.controls.dismissLimits();
    await visit.lead({ ...this.goOn(visit), ...(this.loop.outgoing(visit) && { fault: null }) });
  }

  private async showApproval(visit: Visit): Promise<void> {
    const asking = visit.turns.findLast(({ state, undo }) => state === "waiting" || undo === "asking");
    if (asking) await visit.act(asking.id, "show");
  }

  private async remind(visit: Visit): Outcome {
    if (this.loop.isBusy()) return "notice.busy";
    return this.enqueue(visit, (await worker.reminder(visit.id)).message, "");
  }

  /** The user takes over the delivery, so from here on the message counts as sent. */
  private async copyMessage(visit: Visit): Outcome {
    const outbox = this.loop.outgoing(visit);
    const text = outbox?.text ?? visit.last?.message;
    if (!text) return "notice.nothingToCopy";
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      return "notice.noClipboard";
    }
    if (!outbox) return "notice.copied";
    visit.placed = outbox.marker;
    const sent = { marker: outbox.marker, at: Date.now() };
    await visit.lead({
      ...this.goOn(visit),
      outbox: { ...outbox, state: "taken" },
      sent,
      introduced: true,
      fault: null,
    });
    return "notice.copied";
  }

  private async pasteReply(visit: Visit): Outcome {
    const text = await navigator.clipboard.readText().catch(() => undefined);
    if (text === undefined) return "notice.noClipboard";
    if (!text.trim()) return "notice.emptyClipboard";
    // Our own messages hold example calls.
    if (isOwnMessage(text)) return "notice.ownClipboard";
    const name = await fingerprint(text);
    if (visit.last?.reply_id.endsWith(name) && this.repeatedPaste !== visit.last.id) {
      this.repeatedPaste = visit.last.id;
      return "notice.samePaste";
    }
    const answers = visit.chat.sent?.marker;
    const inbox = { reply_id: `paste:${answers}:${name}`, text, source: "paste", answers } as const;
    await visit.lead({ ...this.goOn(visit), inbox, fault: null });
  }

  private async newChat(visit: Visit): Promise<void> {
    await this.stop(visit);
    await worker.carryOver(visit.id, visit.turns.findLast(({ said }) => said)?.said);
    location.assign(this.loop.site.newChatPath);
  }

  private async leave(visit: Visit): Promise<void> {
    // Leaving must work while the app is off, too.
    await this.stop(visit).catch(() => undefined);
    await worker.forget(visit.id);
  }
}

/** Whether the engine still has the conversation. Its project may have been removed. */
async function isKnown(visit: Visit): Promise<boolean> {
  try {
    await visit.load();
    return true;
  } catch (error) {
    if (Failure.from(error).code === "not_found") return false;
    throw error;
  }
}
