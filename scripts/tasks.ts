import { build } from "./build.ts";
import { lint, test } from "./checks.ts";
import { chrome } from "./chrome.ts";
import { dev } from "./dev.ts";
import { Failure } from "./programs.ts";
import { serve, start } from "./start.ts";

const tasks: Record<string, (args: string[]) => Promise<unknown>> = { build, chrome, dev, lint, serve, start, test };
const [name = "", ...args] = process.argv.slice(2);

// npm passes a signal only to the shell that it starts, which then ends and leaves this task behind.
const parent = process.ppid;
setInterval(() => process.ppid !== parent && process.kill(process.pid, "SIGTERM"), 500).unref();

try {
  const task = tasks[name];
  if (!task) throw new Failure(`There is no task "${name}". Choose one of: ${Object.keys(tasks).join(", ")}.`, 2);
  await task(args);
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(`\n${error.message}`);
  process.exitCode = error.status;
}
