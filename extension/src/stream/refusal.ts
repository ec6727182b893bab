/** Reads why a site turned a message down, from an error of any shape. */
import { isContainer, parseJson } from "./json";
import { limitKindOf, limitOf, type Limit } from "./limit";
import type { Reply } from "./reply";

export type Refusal = Pick<Reply, "ending" | "limit">;

const MAX_DEPTH = 6;
const SECOND_MS = 1000;

/** Where errors have their words, the most readable first. */
const WORD_KEYS = [
  "biz_msg",
  "message",
  "detail",
  "details",
  "content",
  "msg",
  "error",
  "finish_reason",
  "ret",
  "code",
];
/** Where they have the time at which a limit ends, in Unix seconds, and the seconds until then. */
const TIME_KEYS = ["mute_until", "resetsAt", "resets_at"];
const WAIT_KEYS = ["clears_in", "retry_after", "retryAfter", "waitTimeSeconds"];

const TOO_LONG = /(input|length).exceeds|too.(long|large)|过长|太长/i;
const FILTERED = /inspection|inappropriate|content.filter|sensitive/i;

type Leaf = [key: string, value: unknown];

/** `presumed` is the kind of limit that the error is known to be, whatever its words. */
export function refusalOf(error: unknown, presumed?: Limit["kind"]): Refusal {
  const leaves = leavesOf("error", error, 0);
  const strings = leaves.filter((leaf): leaf is [string, string] => typeof leaf[1] === "string" && leaf[1] !== "");
  const said = strings.map(([, text]) => text).join("\n");
  if (TOO_LONG.test(said)) return { ending: "tooLong" };
  const kind = limitKindOf(said) ?? (/limit|cap.exceeded|resource.exhausted/i.test(said) ? "quota" : presumed);
  if (!kind) return { ending: FILTERED.test(said) ? "filtered" : "refused" };

  const words = WORD_KEYS.flatMap((key) => strings.filter(([name]) => name === key)).at(0) ?? strings[0];
  const secondsAt = (keys: string[]) => Number(leaves.find(([key, value]) => keys.includes(key) && value)?.[1]);
  const until = secondsAt(TIME_KEYS) * SECOND_MS || Date.now() + secondsAt(WAIT_KEYS) * SECOND_MS;
  return { ending: "limit", limit: limitOf(kind, words?.[1] ?? "", until) };
}

/** The refusal in a response with an error status. `body` is its JSON, or else its text. */
export function refusalOfStatus(status: number, body: unknown, retryAfter: string | null | undefined): Refusal {
  if (status === 413) return { ending: "tooLong" };
  // A page from a proxy has no words for the user, and its markup may mention anything.
  const isPage = typeof body === "string" && body.trimStart().startsWith("<");
  if (isPage && status === 403 && /captcha|challenge/i.test(body)) {
    return { ending: "limit", limit: limitOf("captcha", `HTTP ${status}`) };
  }
  const refusal = refusalOf(isPage ? undefined : body, status === 429 ? "quota" : undefined);
  const { limit } = refusal;
  if (!limit) return refusal;
  const retryAt = retryAfter ? Date.now() + Number(retryAfter) * SECOND_MS || Date.parse(retryAfter) : undefined;
  return { ending: "limit", limit: limitOf(limit.kind, limit.words || `HTTP ${status}`, limit.until ?? retryAt) };
}

/** The plain values in `value`, each with the nearest key. Some sites put JSON inside a string. */
function leavesOf(key: string, value: unknown, depth: number): Leaf[] {
  const inner = typeof value === "string" && value.startsWith("{") ? (parseJson(value) ?? value) : value;
  if (!isContainer(inner)) return [[key, inner]];
  if (depth >= MAX_DEPTH) return [];
  return Object.entries(inner).flatMap(([name, child]) =>
    leavesOf(Array.isArray(inner) ? key : name, child, depth + 1),
  );
}
