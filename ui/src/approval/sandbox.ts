import type { Step, StepCommand } from "../generated/engine";

/** Undefined outside auto mode, and for a command that only reads. */
export const isSandboxed = ({ confinement }: StepCommand) =>
  confinement ? confinement.kind === "sandbox" || confinement.kind === "unrecorded" : undefined;

/** Whether the step asks to leave a sandbox that could have been used. */
export const leavesSandbox = ({ commands }: Step) =>
  commands.some(({ confinement }) => confinement?.kind === "outside");
