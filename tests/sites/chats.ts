import { EventEmitter, once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { answerOf, type Answer, type Model } from "./model";
import type { Ask, ChatState, Message } from "./protocol";

const PIECES = 4;
const PIECE_MS = 8;

/** A stand-in's chats. As on a real site, a reply goes on being written when its page goes away. */
export class Chats {
  readonly all = new Map<string, ChatState>();
  readonly received: string[] = [];
  readonly receivedHidden: string[] = [];
  stops = 0;
  /** Emits `piece` and `end` with the reply that they belong to. */
  readonly events = new EventEmitter().setMaxListeners(0);
  private asked = 0;
  private ids = 0;

  constructor(private readonly model: Model) {}

  get(id: string): ChatState {
    const chat = this.all.get(id) ?? { messages: [], notice: null };
    this.all.set(id, chat);
    return chat;
  }

  /** Starts the reply that `ask` calls for, or gives nothing if the site is at its limit. */
  ask({ chat_session_id, action, prompt = "", hidden }: Ask): Message | undefined {
    const chat = this.get(chat_session_id);
    const last = chat.messages.at(-1);
    if (action === "resume") return last;

    const answer = answerOf(this.model, this.asked++, prompt);
    chat.notice = answer.ending === "limit" ? "You've reached your message limit. Try again later." : null;
    if (chat.notice) return undefined;

    if (action !== "send") chat.messages.splice(action === "edit" ? -2 : -1);
    if (action === "send" || action === "edit") {
      this.received.push(prompt);
      if (hidden) this.receivedHidden.push(prompt);
      chat.messages.push({ id: ++this.ids, role: "user", text: prompt, thinking: "", state: "complete" });
    }
    const begun = action === "continue" && last ? last : { id: ++this.ids, text: "", thinking: answer.thinking ?? "" };
    const reply: Message = { ...begun, role: "assistant", state: "writing" };
    chat.messages.push(reply);
    void this.write(reply, answer);
    return reply;
  }

  stop(id: string): void {
    this.stops++;
    const reply = this.get(id).messages.at(-1);
    if (reply) this.end(reply, "cutOff");
  }

  /** Calls `onPiece` with each further piece of `reply`, and resolves when it has ended. */
  async follow(reply: Message, onPiece: (text: string) => void): Promise<Exclude<Message["state"], "writing">> {
    const listener = (of: Message, text: string) => of === reply && onPiece(text);
    this.events.on("piece", listener);
    while (reply.state === "writing") await once(this.events, "end");
    this.events.off("piece", listener);
    return reply.state;
  }

  private async write(reply: Message, { text = "", hold, ending = "complete" }: Answer): Promise<void> {
    const characters = [...text];
    const size = Math.ceil(characters.length / PIECES);
    for (let start = 0; start < characters.length; start += size) {
      await delay(PIECE_MS);
      if (reply.state !== "writing") return;
      const piece = characters.slice(start, start + size).join("");
      reply.text += piece;
      this.events.emit("piece", reply, piece);
    }
    await hold;
    if (ending !== "limit") this.end(reply, ending);
  }

  private end(reply: Message, state: Message["state"]): void {
    if (reply.state !== "writing") return;
    reply.state = state;
    this.events.emit("end");
  }
}
