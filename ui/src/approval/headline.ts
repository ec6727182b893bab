import type { Asker, Question } from "../generated/engine";
import { askerName } from "../i18n/codes";
import { t, type MessageKey } from "../i18n/language.svelte";
import { leavesSandbox } from "./sandbox";

function key(asker: Asker, question: Question): MessageKey {
  if (question.kind === "pair") return asker.door === "connector" ? "pair.remote.title" : "pair.title";
  if (question.kind !== "step") return `approval.wants.${question.kind}`;
  const { files, commands, reads, problem, edited } = question.step;
  if (files.length === 0 && leavesSandbox(question.step)) return "approval.wants.leave_sandbox";
  if (commands.length > 0) return files.length > 0 ? "approval.wants.both" : "approval.wants.run";
  if (files.length + edited.length > 0 || problem) return "approval.wants.change";
  return reads.length > 0 ? "approval.wants.read" : "approval.wants.act";
}

export function headline(asker: Asker, question: Question): string {
  const count = question.kind === "step" ? question.step.commands.length : 0;
  return t(key(asker, question), { asker: askerName(asker), count });
}
