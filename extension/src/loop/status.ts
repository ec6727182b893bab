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
  | "draft"
  | "pressSend"
  | "otherTab"
  | "behind"
  | "noComposer"
  | "noSend"
  | "finished"
  | "cancelled";

export interface Status {
  kind: StatusKind;
  failure?: Failure;
}

/** These end by the passing of time, or by something that raises no event, so the loop looks again by itself. */
const RECHECK_MS: Partial<Record<StatusKind, number>> = {
  sending: 150,
  awaitingReply: 500,
  replying: 500,
  draft: 1000,
  pressSend: 1000,
  noSend: 1000,
  otherTab: 1000,
  failure: 2000,
};

export function recheckAfter({ kind }: Status): number | undefined {
  return RECHECK_MS[kind];
}
