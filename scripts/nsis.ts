// The Windows installer. Tauri's own bundler downloads its tools as it runs, and makes one that 64-bit Wine cannot start.

import { copyFileSync, existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Programs } from "./build.ts";
import { Failure, find, run } from "./programs.ts";

/** On Windows, NSIS does not put itself on the PATH. */
export function findNsis(): string {
  const found = find("makensis") ?? find(join(process.env["ProgramFiles(x86)"] ?? "", "NSIS/makensis.exe"));
  if (!found) throw new Failure("NSIS is missing. Install it with `winget install NSIS.NSIS`, then try again.");
  return found;
}

/** Adds the programs to `staging`, and packs all that is there into `installer`. */
export async function packForWindows(
  { app, cli }: Programs,
  { staging, installer, version, release }: { staging: string; installer: string; version: string; release: boolean },
): Promise<void> {
  // MSVC links the loader into the app. MinGW cannot, so Tauri leaves it beside the app.
  const loader = [join(dirname(app), "WebView2Loader.dll")].filter(existsSync);
  for (const file of [app, cli, ...loader]) copyFileSync(file, join(staging, basename(file)));
  copyFileSync("icons/128x128.png", join(staging, "icon.png"));
  const values = { VERSION: version, FILES: staging, OUTFILE: installer, PACKING: release ? "lzma" : "zlib" };
  const definitions = Object.entries(values).map(([name, value]) => `-D${name}=${value}`);
  await run(findNsis(), "-V2", "-WX", ...definitions, resolve("packaging/installer.nsi"));
}
