import type { Failure } from "../generated/engine";

/** Makes a `Failure` of whatever a command threw. Tauri's own errors are bare strings. */
export function asFailure(thrown: unknown): Failure {
  const coded = typeof thrown === "object" && thrown !== null && !(thrown instanceof Error) && "code" in thrown;
  return coded ? (thrown as Failure) : { code: "io", message: String(thrown) };
}
