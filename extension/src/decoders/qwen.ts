import { at, listAt, textAt } from "../stream/json";
import type { WireRecord } from "../stream/records";
import { refusalOf, type Refusal } from "../stream/refusal";
import type { Ending, Reply } from "../stream/reply";
import { UNREADABLE, type Decoder, type Reading } from "./decoder";

const HOUR_SECONDS = 3600;

const FINISH_REASONS = new Map<unknown, Ending>([
  ["length", "cutOff"],
  ["content_filter", "filtered"],
]);

export const qwen: Decoder = {
  askOf({ pathname, searchParams }) {
    if (pathname !== "/api/v2/chat/completions") return undefined;
    return { kind: "new", chatId: searchParams.get("chat_id") ?? undefined };
  },
  read: () => new CandidatesReading(),
};

interface Candidate {
  text: string;
  /** Its place on the page. */
  index: number;
  state: "announced" | "thinking" | "answering" | "finished";
  fault?: Ending;
}

/** The deltas of one or two candidates, which interleave. Text can follow `finished`, so the body's end decides. */
class CandidatesReading implements Reading {
  readonly isOver = false;
  readonly usesChannel = false;
  private readonly candidates = new Map<string | undefined, Candidate>();
  /** A delta that names no candidate came while there were two, so one of them lacks it. */
  private isAmbiguous = false;
  private refusal: Refusal | undefined;

  take({ data }: WireRecord): boolean {
    const created = at(data, "response.created");
    if (created) this.candidate(textAt(created, "response_id")).index = Number(at(created, "response_index")) || 0;
    // A spent quota is no stream, but plain JSON that counts the hours in `num`.
    const error = at(data, "success") === false ? at(data, "data") : at(data, "error");
    if (error) this.refusal = refusalOf({ error, retry_after: Number(at(error, "num")) * HOUR_SECONDS });
    const [choice] = listAt(data, "choices");
    if (choice) this.takeChoice(choice, this.candidate(textAt(data, "response_id")));
    return true;
  }

  reply(closed: boolean): Reply {
    const [first, rival] = [...this.candidates].sort(([, a], [, b]) => a.index - b.index);
    if (!first) return { ...UNREADABLE, ...this.refusal };
    const [id, { text, state, fault }] = first;
    const isWhole = !this.isAmbiguous && (state === "finished" || (state === "answering" && closed));
    const ending = fault ?? (state === "announced" ? "unreadable" : isWhole ? "complete" : "dropped");
    return { id, text, ending, ...(rival && { hasRivals: true }), ...this.refusal };
  }

  private candidate(id: string | undefined): Candidate {
    const [only, another] = this.candidates.values();
    if (id === undefined && only && !another) return only;
    this.isAmbiguous ||= id === undefined && !!another;
    const candidate = this.candidates.get(id) ?? { text: "", index: this.candidates.size, state: "announced" };
    this.candidates.set(id, candidate);
    return candidate;
  }

  private takeChoice(choice: unknown, candidate: Candidate): void {
    candidate.fault ??= FINISH_REASONS.get(at(choice, "finish_reason"));
    const phase = textAt(choice, "delta", "phase");
    if (phase === "answer") {
      candidate.text += textAt(choice, "delta", "content") ?? "";
      candidate.state = at(choice, "delta", "status") === "finished" ? "finished" : "answering";
    } else if (phase !== undefined && candidate.state === "announced") {
      candidate.state = "thinking";
    }
  }
}
