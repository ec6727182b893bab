import { copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { zipSync } from "fflate";
import {
  buildExtension,
  buildForFirefox,
  buildRust,
  buildWindows,
  extensionFolder,
  firefoxFolder,
  programsIn,
  type Programs,
} from "./build.ts";
import { stageForDebian } from "./debian.ts";
import { filesIn } from "./folders.ts";
import { libraries, npmPackages, type Library } from "./libraries.ts";
import { requireAccepted } from "./licences.ts";
import { notices } from "./notices.ts";
import { findNsis, packForWindows } from "./nsis.ts";
import { installPackage } from "./peers.ts";
import { provide, toPackage, toPackageForWindows } from "./prerequisites.ts";
import { Failure, output, refuseArguments, run } from "./programs.ts";
import { version } from "./version.ts";
import { builtForWindows, prepareCrossBuild, windowsTarget } from "./wine.ts";

const packages = resolve("dist");
/** The files in `packaging/` name what is gathered here. */
const staging = resolve("gen/package");

/** What Tauri's bundler makes. */
const bundled: Partial<Record<NodeJS.Platform, { settings: string; bundle: string }>> = {
  linux: { settings: "packaging/linux.json", bundle: "deb" },
  darwin: { settings: "packaging/macos.json", bundle: "dmg" },
};

const hostTarget = () => output("rustc", ["--print", "host-tuple"]).trim();

function writeLicences(folder: string, shipped: Library[]): void {
  requireAccepted(shipped);
  mkdirSync(folder, { recursive: true });
  for (const name of ["LICENSE-MIT", "LICENSE-APACHE"]) copyFileSync(name, join(folder, name));
  writeFileSync(join(folder, "THIRD-PARTY-NOTICES.txt"), notices(shipped));
}

function zipFolder(folder: string, zip: string): void {
  const files = filesIn(folder).map((path) => [path, readFileSync(join(folder, path))] as const);
  writeFileSync(zip, zipSync(Object.fromEntries(files)));
}

/** Gathers what every installer holds beside the programs for `target`. */
function stage(target: string): void {
  rmSync(staging, { recursive: true, force: true });
  writeLicences(join(staging, "licences"), libraries([target]));
  cpSync(extensionFolder, join(staging, "extension"), { recursive: true });
  mkdirSync(packages, { recursive: true });
}

async function crossBuild(release: boolean): Promise<Programs> {
  await prepareCrossBuild();
  await run("cargo", "build", ...(release ? ["--release"] : []), "--workspace", "--target", windowsTarget);
  return programsIn(builtForWindows(release ? "release" : "debug"), "win32");
}

/** Builds the installer for Windows and a zip of its command line, on Windows itself or on Linux. */
export async function makeWindowsPackages(release: boolean): Promise<{ installer: string; zip: string }> {
  if (process.platform === "darwin") throw new Failure("The packages for Windows are built on Windows or on Linux.");
  const isNative = process.platform === "win32";
  await provide(toPackageForWindows);
  findNsis();
  const number = version();
  await buildExtension();
  await buildWindows();
  const programs = await (isNative ? buildRust(release) : crossBuild(release));

  stage(isNative ? hostTarget() : windowsTarget);
  const installer = join(packages, `CodeDrop_${number}_x64-setup.exe`);
  await packForWindows(programs, { staging, installer, version: number, release });
  const alone = join(staging, "licences");
  const zip = join(packages, `codedrop-cli_${number}_x64-windows.zip`);
  copyFileSync(programs.cli, join(alone, "codedrop.exe"));
  zipFolder(alone, zip);
  return { installer, zip };
}

/** Builds the app, the extension and the command line, and gives the path of their package for Linux or macOS. */
export async function makeInstaller(release: boolean): Promise<string> {
  const system = bundled[process.platform];
  if (!system) throw new Failure(`There is no installer for ${process.platform}. Use \`cargo install\` instead.`);
  await provide(toPackage);
  const number = version();
  await buildExtension();
  await buildWindows();
  const programs = await buildRust(release);

  const host = hostTarget();
  const bundles = join(dirname(programs.app), "bundle", system.bundle);
  rmSync(bundles, { recursive: true, force: true });
  stage(host);
  copyFileSync(programs.cli, join(staging, `codedrop-${host}`));
  const options = ["--config", system.settings, "--no-binary-patching", "--ci", ...(release ? [] : ["--debug"])];
  if (process.platform === "linux") options.push("--config", JSON.stringify(stageForDebian(programs, number, staging)));
  await run(process.execPath, "node_modules/@tauri-apps/cli/tauri.js", "bundle", ...options);

  const name = readdirSync(bundles).find((name) => name.endsWith(`.${system.bundle}`));
  if (!name) throw new Failure(`Tauri left no .${system.bundle} file in ${bundles}. See its output above.`);
  copyFileSync(join(bundles, name), join(packages, name));
  return join(packages, name);
}

/** Zips one browser's build of the extension, with the licences of what is in it. */
function zipExtension(built: string, zip: string): void {
  const folder = join(staging, basename(built));
  cpSync(built, folder, { recursive: true });
  writeLicences(folder, npmPackages(["extension"]));
  zipFolder(folder, zip);
}

export async function makePackages(args: string[]): Promise<void> {
  refuseArguments(args, ["--debug", "--windows"]);
  rmSync(packages, { recursive: true, force: true });
  const release = !args.includes("--debug");
  const windows =
    args.includes("--windows") || process.platform === "win32" ? await makeWindowsPackages(release) : null;
  const installer = windows?.installer ?? (await makeInstaller(release));
  const number = version();
  const zip = join(packages, `codedrop-extension-${number}.zip`);
  const vsix = join(packages, `codedrop-${number}.vsix`);
  const firefoxZip = join(packages, `codedrop-firefox-${number}.zip`);
  zipExtension(extensionFolder, zip);
  await buildForFirefox();
  zipExtension(firefoxFolder, firefoxZip);
  await installPackage("editors/vscode");
  await run("npm", "run", "package", "--prefix", "editors/vscode", "--", "--out", vsix);
  console.error(`
App, extension and command line:  ${installer}
Chrome extension alone:           ${zip}
Firefox extension:                ${firefoxZip}
VS Code extension:                ${vsix}`);
  if (windows) console.error(`Command line alone:               ${windows.zip}`);
}
