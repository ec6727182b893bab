import { readEvents } from "../stream/events";
import { at, isContainer, listAt, textAt } from "../stream/json";
import { appended, patch } from "../stream/patch";
import type { Decoder, Ending } from "../stream/reply";

const CITATION = /\[reference:\d+\]/g;

const STATUSES = new Map<unknown, Ending>([
  ["FINISHED", "complete"],
  ["INCOMPLETE", "cutOff"],
  ["CONTENT_FILTER", "filtered"],
]);

const REFUSALS = new Map<unknown, Ending>([
  ["rate_limit_reached", "limit"],
  ["input_exceeds_limit", "tooLong"],
]);

export const decode: Decoder = (chunks) => {
  const { events, damaged } = readEvents(chunks);
  const frames = events.filter(({ name }) => name === undefined).map(({ data }) => data);
  const response = at(applyFrames(undefined, frames), "response");
  const id = textAt(response, "message_id");
  const fragments = listAt(response, "fragments");
  const text = fragments
    .filter((fragment) => at(fragment, "type") === "RESPONSE")
    .map((fragment) => textAt(fragment, "content") ?? "")
    .join("")
    .replace(CITATION, "");

  const error = events.find(({ name, data }) => name === "hint" && at(data, "type") === "error");
  if (error) return { id, text, ending: REFUSALS.get(at(error.data, "finish_reason")) ?? "refused" };
  if (!Array.isArray(at(response, "fragments"))) return { text, ending: "unreadable" };
  // Only the last status counts: the filter can strike after `quasi_status` has said FINISHED.
  return { id, text, ending: (!damaged && STATUSES.get(at(response, "status"))) || "dropped" };
};

/** The path and the operation carry over separately, and a batch has a carry-over of its own. */
function applyFrames(root: unknown, frames: unknown[]): unknown {
  let [path, operation] = ["", "SET"];
  for (const frame of frames) {
    if (!isContainer(frame) || !("v" in frame)) continue;
    path = textAt(frame, "p") ?? path;
    operation = textAt(frame, "o") ?? operation;
    root = patch(root, path, (old) => {
      if (operation === "BATCH") return applyFrames(old, listAt(frame.v));
      return operation === "APPEND" ? appended(old, frame.v) : frame.v;
    });
  }
  return root;
}
