// Runs the Windows installer under Wine: without WebView2, over itself, and backwards.

import { deepStrictEqual as equal, match, ok } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { userInfo } from "node:os";
import { join, win32 } from "node:path";
import { unzipSync } from "fflate";
import { makeWindowsPackages } from "./package.ts";
import { provide, toRunInstaller } from "./prerequisites.ts";
import { output, run, succeeds } from "./programs.ts";
import { version } from "./version.ts";
import { wineCache, withWine } from "./wine.ts";

const WINDOWS_KEY = String.raw`HKCU\Software\Microsoft\Windows\CurrentVersion`;
const UNINSTALL_KEY = String.raw`${WINDOWS_KEY}\Uninstall\CodeDrop`;
const WEBVIEW2_KEY = String.raw`Software\Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}`;
/** Longer than a string of NSIS, and with a variable that must stay unexpanded. */
const USER_PATH = String.raw`%USERPROFILE%\bin${String.raw`;C:\tools\bin`.repeat(100)}`;

/** Microsoft's installer cannot run here. This one leaves the same mark in the registry. */
const WEBVIEW2_STAND_IN = `#include <windows.h>
int main(void) { return RegSetKeyValueA(HKEY_CURRENT_USER, ${JSON.stringify(WEBVIEW2_KEY)}, "pv", REG_SZ, "1.0", 4); }
`;

async function statusOf(...command: string[]): Promise<unknown> {
  console.error(`\n$ wine ${command.join(" ")}`);
  return (await once(spawn("wine", command, { stdio: "inherit" }), "exit"))[0];
}

const setValue = (key: string, name: string, type: string, value: string) =>
  output("wine", ["reg", "add", key, "/v", name, "/t", type, "/d", value, "/f"]);

const valueOf = (key: string, name: string) =>
  /REG_\w+ +(.*)/.exec(output("wine", ["reg", "query", key, "/v", name]))?.[1];

/** Wine's Windows PowerShell does nothing, so PowerShell 7 takes its place. */
function replaceWindowsPowerShell(drive: string): void {
  const source = join(wineCache, "programs/powershell");
  const folder = join(drive, "windows/system32/WindowsPowerShell/v1.0");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(source)) symlinkSync(join(source, name), join(folder, name));
  symlinkSync(join(source, "pwsh.exe"), join(folder, "powershell.exe"));
  process.env.WINEDLLOVERRIDES += ";powershell.exe=n";
  process.env.POWERSHELL_TELEMETRY_OPTOUT = "1";
}

/** A script that starts `program` in this Wine, whatever environment a test gives it. */
function launcherOf(program: string, script: string): string {
  const quoted = (text = "") => `'${text.replaceAll("'", `'\\''`)}'`;
  const names = Object.keys(process.env).filter((name) => /^(WINE.*|LOCPATH|LC_ALL)$/.test(name));
  const settings = names.map((name) => `${name}=${quoted(process.env[name])}`).join(" ");
  writeFileSync(script, `#!/bin/sh\n${settings} exec wine ${quoted(program)} "$@"\n`, { mode: 0o755 });
  return script;
}

/** Points the installer at a loopback server, which fails the first download and then gives the stand-in. */
async function serveWebView2(scratch: string) {
  const [source, setup] = [join(scratch, "setup.c"), join(scratch, "setup.exe")];
  writeFileSync(source, WEBVIEW2_STAND_IN);
  await run("x86_64-w64-mingw32-gcc", source, "-o", setup);
  let requests = 0;
  const server = createServer((_, response) => {
    response.writeHead(requests++ === 0 ? 404 : 200, { "Cache-Control": "no-store", Connection: "close" });
    response.end(response.statusCode === 200 ? readFileSync(setup) : "");
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  process.env.CODEDROP_WEBVIEW2_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/setup.exe`;
  return { requests: () => requests };
}

async function tryInstaller(installer: string, zip: string): Promise<void> {
  const drive = join(process.env.WINEPREFIX ?? "", "drive_c");
  const { username } = userInfo();
  const local = join(drive, "users", username, "AppData/Local");
  const folder = join(local, "Programs/CodeDrop");
  const shortcut = join(local, "../Roaming/Microsoft/Windows/Start Menu/Programs/CodeDrop.lnk");
  const folderOnWindows = win32.join("C:/users", username, "AppData/Local/Programs/CodeDrop");
  const scratch = join(drive, "scratch");
  const userPath = () => valueOf(String.raw`HKCU\Environment`, "Path");
  // An uninstaller hands over to a copy of itself and ends at once, unless it is given its folder.
  const uninstall = () => statusOf(join(scratch, "uninstall.exe"), "/S", `_?=${folderOnWindows}`);

  for (const old of [folder, scratch, join(local, "codedrop")]) rmSync(old, { recursive: true, force: true });
  for (const key of [UNINSTALL_KEY, `HKCU\\${WEBVIEW2_KEY}`]) succeeds("wine", "reg", "delete", key, "/f");
  mkdirSync(scratch);
  replaceWindowsPowerShell(drive);
  setValue(String.raw`HKCU\Environment`, "Path", "REG_EXPAND_SZ", USER_PATH);
  const webView2 = await serveWebView2(scratch);

  equal(await statusOf(installer, "/S", String.raw`/D=C:\scratch`), 2, "A folder with other files was not refused.");
  equal(await statusOf(installer, "/S"), 3, "The status does not say that WebView2 is missing.");
  equal(userPath(), `${USER_PATH};${folderOnWindows}`);
  equal(valueOf(UNINSTALL_KEY, "DisplayVersion"), version());
  for (const path of [shortcut, join(folder, "extension/manifest.json"), join(folder, "licences/LICENSE-MIT")]) {
    ok(existsSync(path), `${path} is missing.`);
  }
  match(output("wine", [join(folder, "codedrop-desktop.exe"), "--version"]), new RegExp(` ${version()}\\s`));
  const cli = join(folder, "codedrop.exe");
  const zipped = unzipSync(readFileSync(zip))["codedrop.exe"];
  ok(zipped && readFileSync(cli).equals(zipped), "The zip does not hold the installed command line.");
  process.env.CODEDROP_BIN = launcherOf(cli, join(scratch, "codedrop"));
  process.env.CODEDROP_INSTALLED_BY = "windows";
  await run("npm", "run", "test:install", "--workspace", "tests", "--", "cli.test.ts");

  equal(await statusOf(installer, "/S"), 0, "WebView2 was not installed at the second try.");
  equal(await statusOf(installer, "/S"), 0, "The installer does not run over itself.");
  equal(webView2.requests(), 2, "WebView2 is fetched only while it is missing.");
  equal(userPath(), `${USER_PATH};${folderOnWindows}`);

  writeFileSync(join(scratch, "uninstall.exe"), readFileSync(join(folder, "uninstall.exe")));
  const running = spawn("wine", [cli, "mcp"], { cwd: scratch, stdio: ["pipe", "pipe", "inherit"] });
  running.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })}\n`);
  await once(running.stdout, "data", { signal: AbortSignal.timeout(60_000) });
  equal([await statusOf(installer, "/S"), await uninstall()], [2, 2], "A running CodeDrop was not noticed.");
  running.stdin.end();
  await once(running, "exit");

  setValue(`${WINDOWS_KEY}\\Run`, "CodeDrop", "REG_SZ", "codedrop-desktop.exe");
  equal(await uninstall(), 0);
  equal([folder, shortcut].filter(existsSync), [], "The uninstaller left files.");
  ok(!succeeds("wine", "reg", "query", UNINSTALL_KEY), "CodeDrop is still in the list of installed apps.");
  ok(!succeeds("wine", "reg", "query", `${WINDOWS_KEY}\\Run`, "/v", "CodeDrop"), "CodeDrop still starts at login.");
  equal(userPath(), USER_PATH);
  ok(readdirSync(join(local, "codedrop")).length > 0, "The user's data is gone.");
}

export async function underWine(release: boolean): Promise<void> {
  const { installer, zip } = await makeWindowsPackages(release);
  await provide(toRunInstaller);
  // The installer gives PowerShell a hidden console window, which Wine can make only on a display.
  const screen = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-noreset"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const [number] = await once(screen.stdout, "data", { signal: AbortSignal.timeout(60_000) });
    process.env.DISPLAY = `:${String(number).trim()}`;
    await withWine("install", 936, () => tryInstaller(installer, zip));
  } finally {
    screen.kill();
  }
}
