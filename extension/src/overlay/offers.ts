import type { FailureCode } from "../failure";
import type { ActionName } from "../loop/actions";
import type { View } from "../loop/loop";
import type { StatusKind } from "../loop/status";

export type Tone = "busy" | "good" | "warn" | "bad" | "plain";

/** The colour of each status, and the actions that stand beside it. */
const OFFERS: Record<StatusKind, [Tone, ...ActionName[]]> = {
  idle: ["plain"],
  failure: ["bad"],
  awaitingReply: ["busy", "stop"],
  replying: ["busy", "stop"],
  running: ["busy", "stop"],
  sending: ["busy", "stop"],
  pausing: ["busy", "sendNow", "stop"],
  restarting: ["warn", "stop"],
  askingAgain: ["warn", "stop"],
  hidden: ["warn"],
  rivals: ["warn"],
  untold: ["plain"],
  approval: ["warn", "showApproval", "stop"],
  undoApproval: ["warn", "showApproval"],
  draft: ["warn", "stop"],
  pressSend: ["warn", "stop"],
  otherTab: ["plain", "stop"],
  behind: ["plain", "reload"],
  noComposer: ["bad", "pointAtComposer", "copyMessage"],
  noSend: ["bad", "pointAtSend"],
  replyNotFound: ["warn", "pointAtReply", "pasteReply"],
  finished: ["good", "remind"],
  cancelled: ["plain"],
  cutOff: ["warn"],
  filtered: ["warn"],
  dropped: ["warn", "pasteReply"],
  rejected: ["bad"],
  limit: ["warn", "resume"],
  tooLong: ["bad", "newChat", "resume"],
  refused: ["bad", "resume"],
  stopped: ["plain", "resume"],
  notTaken: ["warn", "resume", "pointAtSend", "copyMessage"],
  notInserted: ["bad", "resume", "copyMessage"],
  unsure: ["warn", "resume"],
  partial: ["warn", "pasteReply", "resume"],
  manyTurns: ["warn", "resume"],
  repeatedFailure: ["warn", "resume"],
};

const REMEDIES: Partial<Record<FailureCode, ActionName>> = {
  offline: "openPopup",
  unauthorized: "openPopup",
  no_project: "openPopup",
  app_outdated: "openPopup",
  extension_outdated: "openPopup",
  orphaned: "reload",
};

export function offersFor({ status, chat, hasOutgoing, queued }: View): { tone: Tone; actions: ActionName[] } {
  const [tone, ...actions] = OFFERS[status.kind];
  const remedy = status.failure && REMEDIES[status.failure.code];
  if (remedy) return { tone: chat ? "bad" : "plain", actions: [remedy] };
  // No result is coming that could take them along.
  if (queued.length > 0 && status.kind === chat?.fault)
    return { tone, actions: [...new Set([...actions, "resume" as const])] };
  // The site may have turned down a message that the user sent themselves.
  return { tone, actions: actions.filter((action) => action !== "resume" || chat?.pause || hasOutgoing) };
}

/** Whether all that is missing is the choice of a project, which the button for that says by itself. */
export const isChoosing = ({ status, projects }: View): boolean =>
  status.failure?.code === "no_project" && projects.length > 1;

export const MENU: ActionName[] = ["remind", "newChat", "copyMessage", "leave"];
