import type { Turn } from "../generated/bridge";
import type { Chat, Pause } from "./chat";

const MAX_FAILURES = 3;

/** Why the last turn's result should wait for the user, if it should. */
export function pauseBefore(
  turns: readonly Turn[],
  { attendedAt, resumedAt }: Pick<Chat, "attendedAt" | "resumedAt">,
  maxTurns: number,
): Pause | undefined {
  if (keepsFailing(turns.slice(resumedAt))) return "repeatedFailure";
  return turns.length - attendedAt >= maxTurns ? "manyTurns" : undefined;
}

/** A test that fails again after a change is ordinary work, so a change starts the count anew. */
function keepsFailing(turns: readonly Turn[]): boolean {
  const changed = turns.findLastIndex(({ undo, results }) => undo !== "none" && results.some(isOk));
  const failures = turns.slice(Math.max(changed, 0)).map(failedCalls);
  return (failures.at(-1) ?? []).some(
    (call) => failures.filter((failed) => failed.includes(call)).length >= MAX_FAILURES,
  );
}

function failedCalls({ calls, results }: Turn): string[] {
  return calls
    .filter((_, index) => results[index]?.status === "error" || results[index]?.status === "denied")
    .map(({ fingerprint }) => fingerprint);
}

export function isOk({ status }: { status: string }): boolean {
  return status === "ok";
}
