import { bench } from "./bench.ts";
import { build } from "./build.ts";
import { checkSites, lint, test } from "./checks.ts";
import { chrome } from "./chrome.ts";
import { dev } from "./dev.ts";
import { checkFuzz } from "./fuzz.ts";
import { checkHistory } from "./history-check.ts";
import { checkInstall } from "./install-check.ts";
import { checkLicences } from "./licences.ts";
import { makePackages } from "./package.ts";
import { Failure } from "./programs.ts";
import { serve, start } from "./start.ts";
import { checkVersion } from "./version.ts";
import { checkWindows } from "./windows-check.ts";

const tasks: Record<string, (args: string[]) => unknown> = {
  bench,
  build,
  "check:fuzz": checkFuzz,
  "check:history": checkHistory,
  "check:install": checkInstall,
  "check:licences": checkLicences,
  "check:sites": checkSites,
  "check:version": checkVersion,
  "check:windows": checkWindows,
  chrome,
  dev,
  lint,
  package: makePackages,
  serve,
  start,
  test,
};
const [name = "", ...args] = process.argv.slice(2);

// npm passes a signal only to the shell that it starts, which then ends and leaves this task behind.
const parent = process.ppid;
setInterval(() => {
  if (process.ppid !== parent) process.kill(process.pid, "SIGTERM");
}, 500).unref();

try {
  const task = tasks[name];
  if (!task) throw new Failure(`There is no task "${name}". Choose one of: ${Object.keys(tasks).join(", ")}.`, 2);
  await task(args);
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(`\n${error.message}`);
  process.exitCode = error.status;
}
