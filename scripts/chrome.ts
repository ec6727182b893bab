import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildExtension, extensionFolder } from "./build.ts";
import { provide, toBrowse } from "./prerequisites.ts";
import { Failure, find, run } from "./programs.ts";
import { hasDisplay } from "./start.ts";

// Google Chrome itself ignores `--load-extension`; Chromium, Edge and Chrome for Testing honour it.
const browsers = [
  "chromium",
  "chromium-browser",
  "microsoft-edge",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
  join(process.env["ProgramFiles(x86)"] ?? "", "Microsoft/Edge/Application/msedge.exe"),
];

async function findBrowser(): Promise<string> {
  if (process.env.CHROMIUM_BIN) return process.env.CHROMIUM_BIN;
  const installed = () => browsers.map(find).find(Boolean);
  if (!installed()) await provide(toBrowse);
  const browser = installed();
  if (!browser) throw new Failure("Neither Chromium nor Edge was found. Install one, or set CHROMIUM_BIN to its path.");
  return browser;
}

/** Opens a browser with a scratch profile and the extension loaded. Its arguments go to the browser. */
export async function chrome(args: string[]): Promise<void> {
  if (!hasDisplay) throw new Failure("There is no display, so a browser cannot open. Run this on a desktop.");
  const browser = await findBrowser();
  await buildExtension();
  const profile = mkdtempSync(join(tmpdir(), "codedrop-chrome-"));
  const flags = [`--user-data-dir=${profile}`, `--load-extension=${extensionFolder}`, "--no-first-run"];
  // Chromium refuses to start as root with its sandbox on.
  if (process.getuid?.() === 0) flags.push("--no-sandbox");
  try {
    await run(browser, ...flags, ...args);
  } finally {
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}
