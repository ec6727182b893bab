import { spawn, spawnSync } from "node:child_process";
import which from "which";

/** Ends a task with a message for the person who ran it. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly status = 1,
  ) {
    super(message);
  }
}

export function refuseArguments(args: string[], known: string[] = []): void {
  const unknown = args.filter((arg) => !known.includes(arg));
  const remedy = known.length > 0 ? `It takes ${known.join(", ")}.` : "Run it without.";
  if (unknown.length > 0) throw new Failure(`This task takes no argument "${unknown.join(" ")}". ${remedy}`, 2);
}

export const find = (program: string): string | null => which.sync(program, { nothrow: true });

export const succeeds = (program: string, ...args: string[]): boolean =>
  spawnSync(program, args, { stdio: "ignore" }).status === 0;

/** On Windows `npm` is a batch file, which only a shell can start, so its script is given to Node instead. */
function startable(program: string, args: string[]): [program: string, args: string[]] {
  const npm = program === "npm" && process.env.npm_execpath;
  return npm ? [process.execPath, [npm, ...args]] : [program, args];
}

/** Runs a command quietly, and gives its standard output. */
export function output(program: string, args: string[], cwd?: string): string {
  const ended = spawnSync(...startable(program, args), { cwd, encoding: "utf8", maxBuffer: Infinity });
  if (ended.error) throw new Failure(`${program} could not be started: ${ended.error.message}`);
  if (ended.status !== 0) throw new Failure(`\`${[program, ...args].join(" ")}\` failed:\n${ended.stderr}`);
  return ended.stdout;
}

/** Shows a command and runs it to its end. A request to stop goes to the command, which outlives no task. */
export function run(program: string, ...args: string[]): Promise<void> {
  const line = [program, ...args].join(" ");
  console.error(`\n$ ${line}`);
  const child = spawn(...startable(program, args), { stdio: "inherit" });
  const stop = (signal: NodeJS.Signals) => child.kill(signal);
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return new Promise<void>((resolve, reject) => {
    child.on("error", (error) => reject(new Failure(`${program} could not be started: ${error.message}`)));
    child.on("exit", (status, signal) => {
      if (status === 0) resolve();
      else reject(new Failure(`\`${line}\` ended with ${signal ?? `status ${status}`}.`, status ?? 1));
    });
  }).finally(() => process.off("SIGINT", stop).off("SIGTERM", stop));
}
