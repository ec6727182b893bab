// Builds the command line and the crates' tests for Windows, and runs them under Wine.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CODE_PAGE_TESTS, UNSUPPORTED } from "../tests/windows/lists.ts";
import { buildExtension } from "./build.ts";
import { installPeers } from "./peers.ts";
import { provide, toBrowse } from "./prerequisites.ts";
import { Failure, output, refuseArguments, run, succeeds } from "./programs.ts";
import {
  builtForWindows,
  prepareCrossBuild,
  windowsPath,
  windowsPrograms,
  windowsTarget,
  wineCache,
  withWine,
  type CodePage,
} from "./wine.ts";

const SUITE_TIMEOUT_MS = 15 * 60_000;

/** One program of tests. Its name is its crate's and its own, as in `cli/agent` and `files/src`. */
interface Suite {
  name: string;
  program: string;
  folder: string;
}

interface Artifact {
  executable?: string | null;
  manifest_path: string;
  profile?: { test: boolean };
  target: { kind: string[]; name: string };
}

async function buildSuites(): Promise<Suite[]> {
  // The app's windows need WebView2, which Wine lacks.
  const build = ["build", "--locked", "--workspace", "--exclude", "codedrop-desktop", "--bins", "--tests"];
  await run("cargo", ...build, "--target", windowsTarget);
  const messages = output("cargo", [...build, "--target", windowsTarget, "--message-format", "json"]);
  const suites = messages
    .trim()
    .split("\n")
    .flatMap((line) => {
      const { executable, manifest_path, profile, target } = JSON.parse(line) as Artifact;
      if (!executable || !profile?.test) return [];
      const folder = dirname(manifest_path);
      const name = `${basename(folder)}/${target.kind.includes("test") ? target.name : "src"}`;
      return [{ name, program: executable, folder }];
    });
  return suites.sort((a, b) => a.name.localeCompare(b.name));
}

/** Debian's Wine has no preloader, so now and then a heap at a random address lies where a new process needs room. */
const steadyWine = (): [string, ...string[]] =>
  succeeds("setarch", "-R", "true") ? ["setarch", "-R", "wine"] : ["wine"];

function testsOf(suite: Suite): string[] {
  const listed = output("wine", [suite.program, "--list"]);
  return [...listed.matchAll(/^(\S+): test\r?$/gm)].map(([, test]) => `${suite.name} ${test}`);
}

async function passes(suite: Suite, tests: string[]): Promise<boolean> {
  console.error(`\n${suite.name}`);
  const names = tests.map((test) => test.slice(suite.name.length + 1));
  const [program, ...args] = steadyWine();
  // A file, since Wine would make a console of a terminal, and Node under Wine cannot write to a pipe of this system.
  const log = join(wineCache, "suite.log");
  const file = openSync(log, "w");
  const child = spawn(program, [...args, suite.program, "--exact", ...names], {
    cwd: suite.folder,
    stdio: ["ignore", file, file],
    timeout: SUITE_TIMEOUT_MS,
    killSignal: "SIGKILL",
  });
  closeSync(file);
  const [status] = await once(child, "exit");
  // Wine says this whenever PowerShell starts.
  process.stdout.write(readFileSync(log, "utf8").replaceAll(/wine: Read access denied for device .*\n/g, ""));
  return status === 0;
}

/** Runs the tests that are `wanted` and that Wine supports. Gives how many those are, and the suites that failed. */
async function runSuites(suites: Suite[], wanted: (test: string) => boolean) {
  const unsupported = UNSUPPORTED.flatMap((group) => group.tests ?? []);
  const listed = suites.map((suite) => ({ suite, tests: testsOf(suite) }));
  const all = listed.flatMap(({ tests }) => tests);
  const stale = [...unsupported, ...CODE_PAGE_TESTS].filter((start) => !all.some((test) => test.startsWith(start)));
  if (stale.length > 0) throw new Failure(`tests/windows/lists.ts names tests that are gone:\n${stale.join("\n")}`);
  const failed: string[] = [];
  let count = 0;
  for (const { suite, tests } of listed) {
    const chosen = tests.filter((test) => wanted(test) && !unsupported.some((start) => test.startsWith(start)));
    count += chosen.length;
    if (chosen.length > 0 && !(await passes(suite, chosen))) failed.push(suite.name);
  }
  return { failed, summary: `${count} of ${all.length} Rust tests` };
}

/** Gives whether the extension completes its main job against `codedrop.exe serve`. */
async function browserPasses(): Promise<boolean> {
  const starter = join(wineCache, "bin/codedrop");
  mkdirSync(dirname(starter), { recursive: true });
  writeFileSync(starter, `#!/bin/sh\nexec ${steadyWine().join(" ")} "$CODEDROP_EXE" "$@"\n`, { mode: 0o755 });
  process.env.CODEDROP_BIN = starter;
  process.env.CODEDROP_EXE = join(builtForWindows("debug"), "codedrop.exe");
  return run("npm", "run", "test:windows", "--workspace", "tests").then(
    () => true,
    () => false,
  );
}

/** The peers are installed for Linux. These are the starters that npm and pip would have made on Windows. */
function writeStarters(): void {
  const write = (path: string, ...lines: string[]) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, lines.map((line) => `@${line}\r\n`).join(""));
  };
  write(
    "tests/peers/node_modules/.bin/typescript-language-server.cmd",
    String.raw`node "%~dp0..\typescript-language-server\lib\cli.mjs" %*`,
  );
  const [python = ""] = readdirSync("tests/peers/.venv/lib");
  write(
    "tests/peers/.venv/Scripts/jedi-language-server.cmd",
    `set PYTHONPATH=${windowsPath(join("tests/peers/.venv/lib", python, "site-packages"))}`,
    'python -c "from jedi_language_server.cli import cli; cli()" %*',
  );
}

/** Runs `work` with scratch folders in memory, and on the drive of the checkout, whose paths the tests have without one. */
async function withScratch(work: () => Promise<void>): Promise<void> {
  const scratch = mkdtempSync("/dev/shm/codedrop-wine-");
  for (const name of ["TEMP", "TMP"]) {
    output("wine", ["reg", "add", String.raw`HKCU\Environment`, "/v", name, "/d", windowsPath(scratch), "/f"]);
  }
  await work().finally(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
}

/** Wine starts its desktop for the first program that needs one, and it would hold that program's pipes open. */
async function keepDesktop(): Promise<void> {
  const code = "import ctypes, time; ctypes.windll.user32.GetDesktopWindow(); print(flush=True); time.sleep(86400)";
  const keeper = spawn("wine", [join(windowsPrograms, "python.exe"), "-c", code], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  await once(keeper.stdout, "readable");
  keeper.stdout.destroy();
  keeper.unref();
}

function requireCodePage(codePage: CodePage): void {
  const key = String.raw`HKLM\System\CurrentControlSet\Control\Nls\CodePage`;
  const said = output("wine", ["reg", "query", key, "/v", "OEMCP"]);
  if (!said.includes(String(codePage))) throw new Failure(`Wine did not take code page ${codePage}. It says: ${said}`);
}

export async function checkWindows(args: string[]): Promise<void> {
  refuseArguments(args);
  await prepareCrossBuild();
  await provide(toBrowse);
  await installPeers();
  writeStarters();
  await buildExtension();
  const suites = await buildSuites();
  process.env.CODEDROP_UNSUPPORTED_CASES = UNSUPPORTED.flatMap((group) => group.cases ?? []).join("\n");
  const lines: string[] = [];
  let hasFailed = false;
  for (const codePage of [437, 936] as const) {
    const wanted = (test: string) => codePage === 437 || CODE_PAGE_TESTS.some((start) => test.startsWith(start));
    const check = async () => {
      // The code page without its language, which the browser would speak and short files would be guessed by.
      Object.assign(process.env, { LC_CTYPE: process.env.LC_ALL, LC_MESSAGES: "en_US.UTF-8", LC_ALL: "" });
      requireCodePage(codePage);
      await keepDesktop();
      process.env.WINEPATH += `;${windowsPath("tests/windows/bin")}`;
      const { failed, summary } = await runSuites(suites, wanted);
      if (!(await browserPasses())) failed.push("the browser");
      const verdict = failed.length > 0 ? `These failed: ${failed.join(", ")}.` : "All passed.";
      lines.push(`Code page ${codePage}: ran ${summary}, and the browser's. ${verdict}`);
      hasFailed ||= failed.length > 0;
    };
    await withWine(`tests-${codePage}`, codePage, () => withScratch(check));
  }
  const report = [...lines, "What Wine cannot run is in tests/windows/lists.ts."].join("\n");
  if (hasFailed) throw new Failure(report);
  console.error(`\n${report}`);
}
