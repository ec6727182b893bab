import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { atEnd } from "./ending";

export interface Setting {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
}

export interface Running {
  child: ChildProcessWithoutNullStreams;
  pid: number;
  /** Its standard error so far. */
  errors(): string;
  /** Its exit status. */
  ended: Promise<number | null>;
  kill(): Promise<unknown>;
}

const PROGRAM_TIMEOUT_MS = 900_000;

/** Starts a program in a process group of its own, which ends with the part at the latest. */
export function launch([program = "", ...args]: string[], setting: Setting = {}): Running {
  const child = spawn(program, args, { ...setting, detached: true });
  let errors = "";
  let over = false;
  child.stderr.setEncoding("utf8").on("data", (text) => (errors += text));
  child.on("error", (error) => (errors += error.message));
  // A program may end without reading all its input.
  child.stdin.on("error", () => {});
  const ended = new Promise<number | null>((resolve) => child.on("close", resolve));
  const kill = () => {
    const isRunning = !over && child.exitCode === null && !child.signalCode;
    if (isRunning && child.pid) process.kill(-child.pid, "SIGKILL");
    return ended;
  };
  const timer = setTimeout(kill, PROGRAM_TIMEOUT_MS);
  void ended.then(() => {
    over = true;
    clearTimeout(timer);
  });
  atEnd(kill);
  return { child, pid: child.pid ?? 0, errors: () => errors, ended, kill };
}

/** Runs a program that must succeed. The time is from its start to its end. */
export async function execute(command: string[], setting: Setting = {}, input = "") {
  const start = performance.now();
  const chunks: Buffer[] = [];
  const { child, ended, errors } = launch(command, setting);
  child.stdout.on("data", (chunk) => chunks.push(chunk));
  child.stdin.end(input);
  const status = await ended;
  const ms = performance.now() - start;
  const output = Buffer.concat(chunks).toString();
  if (status !== 0) throw new Error(`${command.join(" ")} ended with ${status}: ${errors()}${output.slice(0, 1000)}`);
  return { ms, output, errors: errors() };
}

/** The command under GNU time, whose last words on standard error `peakIn` reads. */
export const metered = (command: string[]) => ["time", "--format", "\npeak %M", ...command];

export function peakIn(errors: string): number {
  const kib = /\npeak (\d+)\n$/.exec(errors)?.[1];
  if (!kib) throw new Error(`GNU time gave no peak: ${errors.slice(-1000)}`);
  return Number(kib) / 1024;
}
