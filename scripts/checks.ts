import { join, resolve } from "node:path";
import { installPage, LIGHTEST_PAGE, PAGE_NAMES } from "../tests/pages/install.ts";
import { build, buildExtension, buildForFirefox, buildWindows, programsIn, targetFolder } from "./build.ts";
import { installPackage, installPeers } from "./peers.ts";
import { provide, toBuild, toTest } from "./prerequisites.ts";
import { Failure, refuseArguments, run, succeeds } from "./programs.ts";

type Command = [program: string, ...args: string[]];

const PAGE_TESTS: Command = ["npm", "run", "test:pages", "--workspace", "tests"];

/** Runs every command, also after one fails, so that one run shows all that is wrong. */
async function runAll(commands: Command[]): Promise<void> {
  const failures: string[] = [];
  let interrupted = false;
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => (interrupted = true));
  for (const command of commands) {
    if (interrupted) throw new Failure("Interrupted.");
    await run(...command).catch((error: Failure) => failures.push(error.message));
  }
  if (failures.length > 0) throw new Failure(failures.join("\n"));
}

/** Waits for all of `lanes`, also after one fails, so that none is left running. */
async function together(...lanes: Promise<void>[]): Promise<void> {
  const errors = (await Promise.allSettled(lanes)).flatMap((lane) => (lane.status === "rejected" ? [lane.reason] : []));
  const unexpected = errors.find((error) => !(error instanceof Failure));
  if (errors.length > 0) throw unexpected ?? new Failure(errors.map((error: Failure) => error.message).join("\n"));
}

function rustTests(): Command[] {
  if (!succeeds("cargo", "nextest", "--version")) return [["cargo", "test", "--workspace"]];
  // Nextest runs no example of the documentation.
  return [
    ["cargo", "nextest", "run", "--workspace"],
    ["cargo", "test", "--doc", "--workspace"],
  ];
}

async function installForTests(): Promise<void> {
  // No other system's package tool has a Chromium, and Google Chrome does not load an unpacked extension by a flag.
  if (process.platform !== "linux" && !process.env.CHROMIUM_BIN) {
    await run("npm", "exec", "--", "playwright-core", "install", "--no-shell", "chromium");
  }
  await installPeers();
  await installPackage("editors/vscode");
  if (process.platform === "linux") await installPage(LIGHTEST_PAGE);
}

async function buildForTests(): Promise<void> {
  await buildExtension();
  await buildForFirefox();
  await buildWindows();
  // The programs and their tests in one build: built apart, they get different features, and libraries compile twice.
  await run("cargo", "build", "--workspace", "--bins", "--tests");
}

export async function test(args: string[]): Promise<void> {
  refuseArguments(args);
  await provide(toTest);
  await together(installForTests(), buildForTests());
  const { app, cli } = programsIn(join(targetFolder, "debug"));
  process.env.CODEDROP_BIN = cli;
  process.env.CODEDROP_DESKTOP_BIN = app;
  if (process.platform === "win32") process.env.PATH += `;${resolve("tests/windows/bin")}`;
  const commands: Command[] = [
    ...rustTests(),
    ["npm", "run", "check", "--prefix", "editors/vscode"],
    ["npm", "run", "package", "--prefix", "editors/vscode"],
    ["npm", "test", "--workspace", "ui"],
    ["npm", "test", "--workspace", "extension"],
  ];
  if (process.platform === "linux") commands.push(["npm", "run", "test:desktop", "--workspace", "tests"]);
  else console.error("\nThe tests of the real windows need Linux (Xvfb, D-Bus), and are not part of this run.");
  // The tests that drive a browser or a window spend half of their time waiting, so two run side by side.
  const inBrowsers: Command[] = [["npm", "run", "test:browser", "--workspace", "tests"]];
  await together(runAll(commands), runAll(process.platform === "linux" ? [...inBrowsers, PAGE_TESTS] : inBrowsers));
}

/** Runs the main job on each of the chat pages by other people. */
export async function checkSites(args: string[]): Promise<void> {
  refuseArguments(args);
  if (process.platform !== "linux") throw new Failure("This check drives the real windows, which needs Linux.");
  await provide(toTest);
  for (const name of PAGE_NAMES) await installPage(name);
  process.env.CODEDROP_DESKTOP_BIN = (await build([])).app;
  process.env.CODEDROP_PAGES = PAGE_NAMES.join(",");
  await run(...PAGE_TESTS);
}

/** Runs the linters on source and tests, and the type checkers on source alone. */
export async function lint(args: string[]): Promise<void> {
  refuseArguments(args);
  await provide(toBuild);
  await buildWindows();
  await runAll([
    ["cargo", "fmt", "--all", "--check"],
    ["cargo", "clippy", "--workspace", "--all-targets", "--", "-D", "warnings"],
    ["npm", "exec", "--", "eslint", "--max-warnings", "0"],
    ["npm", "exec", "--", "prettier", "--check", "."],
    ["npm", "exec", "--", "tsc", "--project", "scripts"],
    ["npm", "exec", "--", "tsc", "--project", "tests/bench"],
    ["npm", "run", "--silent", "check:licences"],
    ["npm", "run", "--silent", "check:version"],
    ["npm", "run", "check", "--workspace", "ui"],
    ["npm", "run", "check", "--workspace", "extension"],
  ]);
}
