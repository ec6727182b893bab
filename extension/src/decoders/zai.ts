import { at, textAt } from "../stream/json";
import type { WireRecord } from "../stream/records";
import { refusalOf, type Refusal } from "../stream/refusal";
import type { Ending, Reply } from "../stream/reply";
import type { Decoder, Reading } from "./decoder";

/** Thinking, and the model's use of the site's own sandbox. */
const OTHER_PHASES = ["thinking", "tool_call", "tool_response"];
/** The older stream writes those into the reply's own text, in these elements, and its edits count them. */
const INLINE_OPENING = /^\s*<(details|glm_block)\b/;
const INLINE_PART =
  /^<details type="reasoning"[^]*?(?:<\/details>|$(?![^]))\n*|^<glm_block\b[^]*?(?:<\/glm_block>|$(?![^]))\n*/gm;

export const zai: Decoder = {
  askOf: ({ pathname }) => (/^\/api\/(v2\/)?chat\/completions$/.test(pathname) ? { kind: "new" } : undefined),
  read: () => new PhaseReading(),
};

/** The events that append to one text, or rewrite it from an index on. */
class PhaseReading implements Reading {
  isOver = false;
  readonly usesChannel = false;
  private text = "";
  private isInline = false;
  private ending: Ending = "unreadable";
  /** An edit began past the end of the text, so the site counts something that was not kept. */
  private hasGap = false;
  private refusal: Refusal | undefined;

  take({ data: event }: WireRecord): boolean {
    const data = at(event, "data");
    const error = at(event, "error") ?? at(data, "error") ?? at(data, "data", "error");
    if (error) this.refusal = refusalOf(error);
    if (at(event, "type") !== "chat:completion") return !!error;
    this.takeText(data);
    this.isOver = at(data, "done") === true;
    this.ending = this.isOver ? "complete" : "dropped";
    return true;
  }

  reply(): Reply {
    const text = this.isInline ? this.text.trimStart().replace(INLINE_PART, "") : this.text;
    const isMissed = this.ending === "complete" && (this.hasGap || text === "");
    const reply: Reply = { text, ending: isMissed ? "unreadable" : this.ending, ...this.refusal };
    return text !== "" && reply.ending === "refused" ? { ...reply, ending: "dropped" } : reply;
  }

  private takeText(data: unknown): void {
    const whole = textAt(data, "content");
    const edit = textAt(data, "edit_content");
    const delta = textAt(data, "delta_content");
    if (OTHER_PHASES.includes(textAt(data, "phase") ?? "")) {
      this.isInline ||= INLINE_OPENING.test(whole ?? edit ?? delta ?? "");
      if (!this.isInline) return;
    }
    if (whole) this.text = whole;
    if (edit !== undefined) {
      const index = Number(at(data, "edit_index") ?? this.text.length);
      this.hasGap ||= !(index >= 0 && index <= this.text.length);
      this.text = this.text.slice(0, index) + edit;
    }
    this.text += delta ?? "";
  }
}
