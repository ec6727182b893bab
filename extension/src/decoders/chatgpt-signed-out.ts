import { at, textAt } from "../stream/json";
import type { WireRecord } from "../stream/records";
import { refusalOf, type Refusal } from "../stream/refusal";
import type { Ending, Reply } from "../stream/reply";
import { markdownOfFallback, markdownOfParts } from "./chatgpt-text";
import type { Reading } from "./decoder";

/** The lines of JSON in which ChatGPT answers a user who is signed out. */
export class SignedOutReading implements Reading {
  isOver = false;
  readonly usesChannel = false;
  private ending: Ending = "unreadable";
  private refusal: Refusal | undefined;
  private chatId: string | undefined;
  private message = { id: "", markdown: "", fallback: "", revision: undefined as unknown, hasGap: false };

  take({ data }: WireRecord): boolean {
    const type = at(data, "type");
    if (type === "content") this.takeContent(data);
    else if (type === "control") this.takeControl(at(data, "detail"));
    else return false;
    if (this.ending === "unreadable") this.ending = "dropped";
    return true;
  }

  reply(): Reply {
    const { id, markdown, fallback, hasGap } = this.message;
    const text = markdownOfParts(markdown) || markdownOfFallback(fallback);
    const isMissed = this.ending === "complete" && (hasGap || text === "");
    const ending = isMissed ? "unreadable" : this.ending;
    return { id: id || undefined, chatId: this.chatId, text, ending, ...(text === "" && this.refusal) };
  }

  private takeContent(data: unknown): void {
    const id = textAt(data, "messageId") ?? this.message.id;
    if (id !== this.message.id) this.message = { id, markdown: "", fallback: "", revision: undefined, hasGap: false };
    const { message } = this;
    const revision = at(data, "revision");
    if (revision !== undefined && revision === message.revision) return;
    const base = at(data, "baseRevision");
    const replaces = at(data, "mode") === "replace";
    message.hasGap = !replaces && (message.hasGap || (base !== undefined && base !== (message.revision ?? 0)));
    message.markdown = (replaces ? "" : message.markdown) + (textAt(data, "markdown") ?? "");
    message.fallback = textAt(data, "dil", "fallbackMarkdown") ?? message.fallback;
    message.revision = revision;
  }

  private takeControl(detail: unknown): void {
    this.chatId ??= textAt(detail, "conversationId");
    const terminal = textAt(detail, "terminalKind");
    const kind = textAt(detail, "kind") ?? "";
    if (/error|fail|limit/.test(terminal ?? kind)) this.refusal = refusalOf(detail);
    if (kind !== "terminal-received") return;
    this.isOver = true;
    this.ending = terminal === "complete" ? "complete" : "cutOff";
  }
}
