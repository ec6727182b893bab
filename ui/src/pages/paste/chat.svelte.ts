import type { Turn } from "../../generated/engine";
import { ipc } from "../../ipc/commands";

export type Purpose = "first" | "result" | "request" | "reminder";

interface Saved {
  conversation: string;
  /** The last message that was made by hand, and the turn that was the newest then. */
  made: { purpose: Purpose; text: string; after: string | undefined };
}

const sameText = (a: string, b: string) => a.replace(/\s+/g, "") === b.replace(/\s+/g, "");

async function digest(text: string): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text.trim()));
  return Array.from(new Uint8Array(hash, 0, 12), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** A project's conversation by copy and paste. It outlives the window, as the chat does. */
export class PasteChat {
  #saved = $state.raw<Saved | null>(null);
  readonly #key: string;

  constructor(private readonly project: string) {
    this.#key = `paste.${project}`;
    this.#saved = JSON.parse(localStorage.getItem(this.#key) ?? "null") as Saved | null;
  }

  get conversation(): string | undefined {
    return this.#saved?.conversation;
  }

  #save(saved: Saved | null): void {
    this.#saved = saved;
    localStorage.setItem(this.#key, JSON.stringify(saved));
  }

  /** What to paste into the chat now, if anything. */
  outgoing(last: Turn | undefined): { purpose: Purpose; text: string } | undefined {
    if (this.#saved && this.#saved.made.after === last?.id) return this.#saved.made;
    return last?.message ? { purpose: "result", text: last.message } : undefined;
  }

  async start(request: string): Promise<void> {
    const { id, message } = await ipc.startConversation({ start: { project: this.project, request } });
    this.#save({ conversation: id, made: { purpose: "first", text: message, after: undefined } });
  }

  /** Makes the message for a further request or, without one, a reminder of the protocol. */
  async write(conversation: string, last: Turn | undefined, request?: string): Promise<void> {
    const text = await (request ? ipc.followUp({ conversation, request }) : ipc.reminder({ conversation }));
    this.#save({ conversation, made: { purpose: request ? "request" : "reminder", text, after: last?.id } });
  }

  /** A clipboard easily holds the wrong thing: our own message, with its example calls, or the reply before. */
  async submit(
    conversation: string,
    turns: Turn[],
    text: string,
    again: boolean,
  ): Promise<"own" | "repeat" | undefined> {
    const ours = [this.#saved?.made.text, ...turns.map((turn) => turn.message)];
    if (ours.some((message) => message && sameText(message, text))) return "own";
    const hash = await digest(text);
    if (!again && turns.at(-1)?.reply_id.startsWith(hash)) return "repeat";
    await ipc.submit({ conversation, reply: { reply_id: `${hash}-${turns.length}`, text, source: "paste" } });
    return undefined;
  }

  end(): void {
    this.#save(null);
  }
}
