import type { Failure } from "../failure";
import type { Fault, Pause } from "./chat";

/** What the loop is waiting for. */
export type StatusKind =
  | Fault
  | Pause
  | "idle"
  | "failure"
  | "awaitingReply"
  | "replyNotFound"
  | "replying"
  | "running"
  | "approval"
  | "undoApproval"
  | "sending"
  | "pausing"
  | "restarting"
  | "askingAgain"
  | "hidden"
  | "rivals"
  | "draft"
  | "pressSend"
  | "otherTab"
  | "behind"
  | "noComposer"
  | "noSend"
  | "finished"
  | "untold"
  | "cancelled";

export interface Status {
  kind: StatusKind;
  failure?: Failure;
  /** While `pausing`: how many seconds are left. */
  seconds?: number;
}

/** These end by the passing of time, or by something that raises no event, so the loop looks again by itself. */
const RECHECK_MS: Partial<Record<StatusKind, number>> = {
  sending: 150,
  pausing: 250,
  restarting: 500,
  askingAgain: 500,
  rivals: 1000,
  noComposer: 1000,
  replyNotFound: 1000,
  awaitingReply: 500,
  replying: 500,
  draft: 1000,
  pressSend: 1000,
  noSend: 1000,
  otherTab: 1000,
  failure: 2000,
};

export function recheckAfter({ kind }: Status, hasQueued: boolean): number | undefined {
  // Queued requests wait a while for the chat's own tab, which may be gone.
  return RECHECK_MS[kind === "untold" && hasQueued ? "otherTab" : kind];
}

const AT_WORK: StatusKind[] = ["awaitingReply", "replying", "running", "approval", "sending", "pausing", "restarting"];

/** Whether the loop will go on by itself, or as soon as the user answers in the app. */
export function isAtWork({ kind }: Status): boolean {
  return AT_WORK.includes(kind);
}
