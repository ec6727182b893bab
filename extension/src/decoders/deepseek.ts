import { at, isContainer, listAt, parseJson, textAt } from "../stream/json";
import { appended, patch } from "../stream/patch";
import type { WireRecord } from "../stream/records";
import { refusalOf, type Refusal } from "../stream/refusal";
import type { Ending, Reply } from "../stream/reply";
import { kindOfPath, type Decoder, type Reading } from "./decoder";

const PATHS = {
  new: /^\/api\/v0\/chat\/(completion|edit_message|regenerate)$/,
  replay: /^\/api\/v0\/chat\/(continue|resume_stream)$/,
};

const CITATION = /\[reference:\d+\]/g;

const STATUSES = new Map<unknown, Ending>([
  ["FINISHED", "complete"],
  ["INCOMPLETE", "cutOff"],
  ["CONTENT_FILTER", "filtered"],
]);

export const deepseek: Decoder = {
  askOf(url, body) {
    const kind = kindOfPath(url, PATHS);
    return kind && { kind, chatId: textAt(parseJson(String(body)), "chat_session_id") };
  },
  read: () => new PatchReading(),
};

/** The path and the operation that a frame shares with the one before. Each carries over separately. */
interface CarryOver {
  path: string;
  operation: string;
}

const noCarryOver = (): CarryOver => ({ path: "", operation: "SET" });

/** The frames that patch one response. */
class PatchReading implements Reading {
  isOver = false;
  readonly usesChannel = false;
  private root: unknown;
  private readonly last = noCarryOver();
  private refusal: Refusal | undefined;

  take({ name, data }: WireRecord): boolean {
    // A ban is no stream, but plain JSON with a code that is not zero.
    const isError = name === "hint" ? at(data, "type") === "error" : at(data, "code") || at(data, "data", "biz_code");
    if (isError) this.refusal ??= refusalOf(data);
    else if (name === undefined) this.root = applyFrame(this.root, data, this.last);
    this.isOver ||= name === "close";
    return true;
  }

  reply(): Reply {
    const response = at(this.root, "response");
    const fragments = at(response, "fragments");
    const text = listAt(fragments)
      .filter((fragment) => at(fragment, "type") === "RESPONSE")
      .map((fragment) => textAt(fragment, "content") ?? "")
      .join("")
      .replace(CITATION, "");
    // Only the last status counts: the filter can strike after `quasi_status` has said FINISHED.
    const ending = Array.isArray(fragments) ? (STATUSES.get(at(response, "status")) ?? "dropped") : "unreadable";
    return { id: textAt(response, "message_id"), text, ending, ...this.refusal };
  }
}

function applyFrame(root: unknown, frame: unknown, last: CarryOver): unknown {
  if (!isContainer(frame) || !("v" in frame)) return root;
  last.path = textAt(frame, "p") ?? last.path;
  last.operation = textAt(frame, "o") ?? last.operation;
  return patch(root, last.path, (old) => {
    if (last.operation !== "BATCH") return last.operation === "APPEND" ? appended(old, frame.v) : frame.v;
    const inBatch = noCarryOver();
    return listAt(frame.v).reduce((node, part) => applyFrame(node, part, inBatch), old);
  });
}
