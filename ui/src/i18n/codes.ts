// Words for the codes that the engine gives.

import type { Asker, ChangedBy, ChangeSummary, Decision, Origin, Task, Warning } from "../generated/engine";
import { t } from "./language.svelte";

export const askerName = (asker: Asker) => asker.name ?? t(`door.${asker.door}`);

export const originName = (origin: Origin) => ("path" in origin ? origin.path : t(`origin.${origin.kind}`));

export function why({ reason, verdict, subject }: Decision): string {
  switch (reason.code) {
    case "blocked":
      return t(`block.${reason.block}`, { subject });
    case "rule":
      return t(`reason.rule.${verdict}`, { subject, rule: reason.rule, origin: originName(reason.origin) });
    case "mode":
      return t(`reason.mode.${verdict}`, { mode: t(`mode.${reason.mode}`) });
    case "no_sandbox":
      return t("reason.no_sandbox", { cause: t(`sandbox.${reason.obstacle}`) });
    default:
      return t(`reason.${reason.code}`, { subject });
  }
}

export function warningText(warning: Warning): string {
  if (warning.code === "syntax_error") return t("warning.syntax_error", { ...warning, line: String(warning.line) });
  if (warning.code === "waited") return t("warning.waited", warning);
  const paths = "path" in warning ? warning.path : "files" in warning ? warning.files.join(", ") : "";
  return t(`warning.${warning.code}`, { paths });
}

export function checkName(name: string): string {
  return name === "syntax" || name === "diagnostics" || name === "check" ? t(`turn.check.${name}`) : name;
}

export function changeTitle(change: ChangeSummary): string {
  if (change.cause !== "step") return t(`cause.${change.cause}`);
  return change.said || change.commands[0] || change.paths.join(", ");
}

export const taskTitle = ({ request, pruned, asker }: Task) =>
  request || (pruned ? t("task.pruned") : t("task.no_request", { asker: askerName(asker) }));

/** As in "4 files, +40 −3, checks pass". */
export function taskOutcome({ files, added, removed, checks }: Task): string {
  const size = t(files === 0 ? "task.size_none" : files === 1 ? "task.size_one" : "task.size", {
    files,
    added,
    removed,
  });
  return checks ? t(`task.checks.${checks}`, { size }) : size;
}

export function changedBy(by: ChangedBy): string {
  if (by.kind !== "task") return t(`changed_by.${by.kind}`);
  const letters = [...by.request.slice(0, 200).replace(/\s+/g, " ")];
  const request = letters.slice(0, 40).join("") + (letters.length > 40 ? "…" : "");
  return request ? t("changed_by.task", { asker: askerName(by.asker), request }) : askerName(by.asker);
}
