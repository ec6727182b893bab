import type { NewConversation, Outgoing, Turn } from "../../generated/engine";
import { ipc } from "../../ipc/commands";

export type Purpose = "first" | "result" | "request" | "reminder";

/** A message for the chat, with what it tells the model for the first time. */
export interface Message {
  purpose: Purpose;
  text: string;
  /** The turn that was the newest when it was made. */
  after: string | undefined;
  /** The turn whose result it carries. */
  result?: string;
  /** Names the news that it carries. */
  receipt?: string | null;
}

interface Saved {
  conversation: string;
  /** The latest message that the user asked for or copied. */
  made: Message;
  /** Set until `made` is copied, since it is made afresh until then. `request` is empty for a reminder. */
  uncopied?: { request: string };
  /** The files that the first message quotes. */
  quoted?: string[];
}

const sameText = (a: string, b: string) => a.replace(/\s+/g, "") === b.replace(/\s+/g, "");

const isUnsent = (turn: Turn | undefined): turn is Turn => turn?.delivery === "pending";

async function digest(text: string): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text.trim()));
  return Array.from(new Uint8Array(hash, 0, 12), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Puts the last turn's result, if it has not been copied, in front of what else there is to say. */
function compose(purpose: Purpose, last: Turn | undefined, more?: Outgoing): Message {
  const unsent = isUnsent(last) ? last : undefined;
  const text = [unsent?.message, more?.message].filter(Boolean).join("\n\n");
  return { purpose, text, after: last?.id, result: unsent?.id, receipt: more?.receipt };
}

async function prepare(conversation: string, last: Turn | undefined, request: string): Promise<Message> {
  if (request) return compose("request", last, await ipc.prepareFollowUp({ conversation, request }));
  return compose("reminder", last, await ipc.prepareReminder({ conversation }));
}

/**
 * A project's conversation by copy and paste. It outlives the window, as the chat does.
 *
 * Copying a message stands for sending it. Until then it is made afresh whenever it is shown, so that it holds every
 * result and undo that the model has not heard of. Once copied it stays as it is, and the engine counts those as told.
 */
export class PasteChat {
  #saved = $state.raw<Saved | null>(null);
  readonly #key: string;

  constructor(project: string) {
    this.#key = `paste.${project}`;
    this.#saved = JSON.parse(localStorage.getItem(this.#key) ?? "null") as Saved | null;
  }

  get conversation(): string | undefined {
    return this.#saved?.conversation;
  }

  get quoted(): string[] {
    return this.#saved?.quoted ?? [];
  }

  #save(saved: Saved | null): void {
    this.#saved = saved;
    localStorage.setItem(this.#key, JSON.stringify(saved));
  }

  /** Gives what to paste into the chat now, if anything. */
  async outgoing(last: Turn | undefined): Promise<Message | null> {
    if (!this.#saved) return null;
    const { conversation, made, uncopied } = this.#saved;
    if (made.after === last?.id) return uncopied ? prepare(conversation, last, uncopied.request) : made;
    if (!last?.message || last.finished) return null;
    if (last.delivery === "delivered") return { purpose: "result", text: last.message, after: last.id };
    if (!isUnsent(last)) return null;
    const hasNews = await ipc.hasNews({ conversation });
    return compose("result", last, hasNews ? await ipc.prepareFollowUp({ conversation, request: "" }) : undefined);
  }

  /** Notes that `message` is on its way to the chat. */
  async copied(conversation: string, message: Message): Promise<void> {
    this.#save({ conversation, made: message, quoted: this.quoted });
    if (message.result) await ipc.delivered({ turn: message.result });
    if (message.receipt) await ipc.told({ conversation, receipt: message.receipt });
  }

  async start(start: NewConversation): Promise<void> {
    const { id, message, quoted } = await ipc.startConversation({ start });
    const made: Message = { purpose: "first", text: message, after: undefined };
    this.#save({ conversation: id, made, quoted: quoted.map(({ path }) => path) });
  }

  /** Makes the message for a further request or, without one, a reminder of the protocol. */
  async write(conversation: string, last: Turn | undefined, request = ""): Promise<void> {
    this.#save({ conversation, made: await prepare(conversation, last, request), uncopied: { request } });
  }

  /** Runs a reply, unless the clipboard seems to hold the wrong thing: our own message, or the reply before. */
  async submit(
    conversation: string,
    turns: Turn[],
    text: string,
    again: boolean,
  ): Promise<"own" | "repeat" | undefined> {
    const ours = [this.#saved?.made.text, ...turns.map((turn) => turn.message)];
    if (ours.some((message) => message && sameText(message, text))) return "own";
    const hash = await digest(text);
    const last = turns.at(-1);
    if (!again && last?.reply_id.startsWith(hash)) return "repeat";
    // The chat went on without this result. Giving it up makes it news for the next message.
    if (isUnsent(last)) await ipc.cancelTurn({ id: last.id });
    await ipc.submit({ conversation, reply: { reply_id: `${hash}-${turns.length}`, text, source: "paste" } });
    return undefined;
  }

  end(): void {
    this.#save(null);
  }
}
