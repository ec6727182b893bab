// Builds for Windows on Linux, with MinGW, and runs the result under Wine.

import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { targetFolder } from "./build.ts";
import { provide, toBuildForWindows, toRunWine } from "./prerequisites.ts";
import { Failure, find, output, run, succeeds } from "./programs.ts";

export const windowsTarget = "x86_64-pc-windows-gnu";

/** Holds all that is fetched or built for Windows. Deleting it costs only time. */
export const wineCache = resolve(process.env.CODEDROP_WINE_CACHE ?? join(targetFolder, "wine"));

/** Where `withWine` puts Python, Node and PowerShell for Windows. */
export const windowsPrograms = join(wineCache, "programs");

const cargoFolder = join(wineCache, "target");

/** Where Cargo leaves the programs, after `prepareCrossBuild`. */
export const builtForWindows = (profile: "debug" | "release"): string => join(cargoFolder, windowsTarget, profile);

/** Wine shows the whole of this system as the drive Z. */
export const windowsPath = (path: string): string => `Z:${resolve(path).replaceAll("/", "\\")}`;

/** Runs `make` unless it has succeeded before for `folder`. What an interrupted run left is deleted first. */
async function once(folder: string, make: () => Promise<void>): Promise<string> {
  const stamp = join(folder, ".codedrop-complete");
  if (existsSync(stamp)) return folder;
  rmSync(folder, { recursive: true, force: true });
  await make();
  writeFileSync(stamp, "");
  return folder;
}

function fromCondaForge(name: string, ...args: string[]): Promise<string> {
  const folder = join(wineCache, name);
  return once(folder, async () => {
    if (!find("micromamba")) {
      throw new Failure(`micromamba is missing, and ${name} is fetched with it. Install it, then try again.`);
    }
    const options = ["--yes", "--quiet", "--channel", "conda-forge", "--prefix", folder];
    await run("env", "CONDA_OVERRIDE_WIN=10", "micromamba", "create", ...options, ...args);
  });
}

/** A sysroot with Rust's library for Windows: the toolchain's own, or else one built from the library's source. */
async function sysroot(): Promise<string> {
  const libraryIn = (root: string) => join(root, "lib/rustlib", windowsTarget, "lib");
  const own = output("rustc", ["--print", "sysroot"]).trim();
  if (existsSync(libraryIn(own))) return own;
  const version = output("rustc", ["--version"]).split(" ")[1];
  const root = join(wineCache, `sysroot-${version}`);
  return once(root, async () => {
    console.error(`\nBuilding Rust's library for Windows. \`rustup target add ${windowsTarget}\` would spare this.`);
    const source = await fromCondaForge(`rust-src-${version}`, "--no-deps", `rust-src=${version}`);
    const scratch = join(root, "scratch");
    await run(
      "env",
      "RUSTC_BOOTSTRAP=1",
      "RUSTFLAGS=-Zforce-unstable-if-unmarked",
      ...["cargo", "build", "--release", "--locked", "--features", "backtrace", "--target", windowsTarget],
      ...["--manifest-path", join(source, "lib/rustlib/src/rust/library/sysroot/Cargo.toml"), "--target-dir", scratch],
    );
    const built = join(scratch, windowsTarget, "release/deps");
    mkdirSync(libraryIn(root), { recursive: true });
    for (const name of readdirSync(built).filter((name) => /\.(rlib|rmeta)$/.test(name))) {
      renameSync(join(built, name), join(libraryIn(root), name));
    }
    rmSync(scratch, { recursive: true });
  });
}

/** Installs what is missing, and sets this process's environment for `cargo … --target`. */
export async function prepareCrossBuild(): Promise<void> {
  if (process.platform !== "linux") throw new Failure("Building for Windows with MinGW needs Linux.");
  await provide(toBuildForWindows);
  Object.assign(process.env, {
    CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS: `--sysroot ${await sysroot()}`,
    CARGO_TARGET_DIR: cargoFolder,
    // MinGW's linker spends most of its time on debugging information.
    CARGO_PROFILE_DEV_DEBUG: "0",
  });
}

/** Wine takes its code pages from the locale: English has 437 and 1252, and Chinese 936. */
const LOCALES = { 437: "en_US.UTF-8", 936: "zh_CN.UTF-8" };

export type CodePage = keyof typeof LOCALES;

/** Rust takes its random numbers from a library that came only with Wine 8.15. This is its one function. */
const RANDOM_NUMBERS = `#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
`;

/** Wine reads only a locale's name and its encoding, so the neutral one stands in for each, and none need be installed. */
function locales(): Promise<string> {
  const folder = join(wineCache, "locales");
  return once(folder, async () => {
    mkdirSync(folder, { recursive: true });
    for (const name of Object.values(LOCALES)) symlinkSync("/usr/lib/locale/C.utf8", join(folder, name));
  });
}

async function makePrefix(prefix: string): Promise<void> {
  // With these off, it does not offer to download .NET and a browser engine. PowerShell needs the first one on.
  await run("env", `WINEDLLOVERRIDES=mscoree,mshtml,${process.env.WINEDLLOVERRIDES}`, "wine", "wineboot", "--init");
  await run("wine", "winecfg", "-v", "win10");
  const library = join(prefix, "drive_c/windows/system32/bcryptprimitives.dll");
  if (!existsSync(library)) {
    const source = join(prefix, "random.c");
    writeFileSync(source, RANDOM_NUMBERS);
    await run("x86_64-w64-mingw32-gcc", "-shared", source, "-o", library, "-ladvapi32");
  }
  // The share that Windows gives each drive.
  const shares = join(prefix, "dosdevices/unc/localhost");
  mkdirSync(shares, { recursive: true });
  for (const drive of ["c", "z"]) symlinkSync(`../../${drive}:`, join(shares, `${drive}$`));
  await run("wineserver", "--wait");
}

/**
 * Runs `work` with this process's environment set so that `wine PROGRAM` finds PowerShell 7, Python and Node.
 *
 * Each `name` is a Windows of its own, which is kept for the next time. All that runs in it ends with `work`.
 */
export async function withWine<T>(name: string, codePage: CodePage, work: () => Promise<T>): Promise<T> {
  await provide(toRunWine);
  const programs = await fromCondaForge(
    "programs",
    "--platform",
    "win-64",
    "powershell=7.5",
    "python=3.12",
    "nodejs=20",
  );
  // Python does without this module, which calls a function that Wine lacks.
  rmSync(join(programs, "DLLs/_wmi.pyd"), { force: true });
  const prefix = join(wineCache, `windows-${name}`);
  const before = { ...process.env };
  const settings = {
    WINEPREFIX: prefix,
    WINEPATH: [join(programs, "powershell"), programs].map(windowsPath).join(";"),
    WINEDEBUG: "-all",
    // No entries in the user's own menus, and a crash ends its program instead of waiting in a debugger.
    WINEDLLOVERRIDES: "winemenubuilder.exe,winedbg.exe=",
    LOCPATH: await locales(),
    LC_ALL: LOCALES[codePage],
  };
  Object.assign(process.env, settings);
  try {
    await once(prefix, () => makePrefix(prefix));
    // Otherwise Windows would start anew for each program.
    succeeds("wineserver", "--persistent");
    // Its services get no pipe of ours here. They would hold that of the first program open.
    succeeds("wine", "wineboot");
    return await work();
  } finally {
    succeeds("wineserver", "--kill");
    for (const key of Object.keys(settings)) {
      if (key in before) process.env[key] = before[key];
      else Reflect.deleteProperty(process.env, key);
    }
  }
}
