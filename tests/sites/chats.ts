import { EventEmitter, once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { answerOf, type Answer, type Model } from "./model";
import type { Ask, ChatState, Message, Refusal } from "./protocol";

const PIECES = 4;
const PIECE_MS = 8;

const NOTICES: Record<Refusal, string> = {
  limit: "You've reached your message limit. Try again later.",
  ban: "你的账号已被禁言，3 天后解除。",
  captcha: "Slide to verify that you are human.",
};

const isRefusal = (ending: string): ending is Refusal => ending in NOTICES;

/** A stand-in's chats. As on a real site, a reply goes on being written when its page goes away. */
export class Chats {
  readonly all = new Map<string, ChatState>();
  readonly received: string[] = [];
  readonly receivedHidden: string[] = [];
  readonly attached: string[] = [];
  stops = 0;
  /** Emits `piece` and `end` with the reply that they belong to. */
  readonly events = new EventEmitter().setMaxListeners(0);
  private asked = 0;
  private ids = 0;

  constructor(
    private readonly model: Model,
    private readonly showsNotice: (refusal: Refusal) => boolean,
  ) {}

  get(id: string): ChatState {
    const chat = this.all.get(id) ?? { messages: [], notice: null };
    this.all.set(id, chat);
    return chat;
  }

  /** Starts the reply that `ask` calls for, or gives the reason for which the site will not. */
  ask({ chat_session_id, action, prompt = "", file = "", hidden }: Ask): Message | Refusal {
    const chat = this.get(chat_session_id);
    const last = chat.messages.at(-1);
    if (action === "resume") return last ?? "limit";

    const answer = answerOf(this.model, this.asked++, prompt);
    const { ending = "complete" } = answer;
    chat.notice = isRefusal(ending) && this.showsNotice(ending) ? NOTICES[ending] : null;
    if (isRefusal(ending)) return ending;

    if (action !== "send") chat.messages.splice(action === "edit" ? -2 : -1);
    if (action === "send" || action === "edit") {
      this.received.push(prompt);
      this.attached.push(file);
      if (hidden) this.receivedHidden.push(prompt);
      chat.messages.push({ id: ++this.ids, role: "user", text: prompt, thinking: "", state: "complete" });
    }
    const begun = action === "continue" && last ? last : { id: ++this.ids, text: "", thinking: answer.thinking ?? "" };
    const reply: Message = { ...begun, role: "assistant", rival: answer.rival, state: "writing" };
    chat.messages.push(reply);
    void this.write(reply, answer);
    return reply;
  }

  /** Keeps one of the last reply's two candidates. */
  choose(id: string, wantsRival: boolean): void {
    const reply = this.get(id).messages.at(-1);
    if (!reply?.rival) return;
    if (wantsRival) reply.text = reply.rival;
    reply.rival = undefined;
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
    if (!isRefusal(ending)) this.end(reply, ending);
  }

  private end(reply: Message, state: Message["state"]): void {
    if (reply.state !== "writing") return;
    reply.state = state;
    this.events.emit("end");
  }
}
