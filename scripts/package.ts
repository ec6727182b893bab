import { copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { zipSync } from "fflate";
import { buildExtension, buildForFirefox, buildRust, buildWindows, extensionFolder, firefoxFolder } from "./build.ts";
import { stageForDebian } from "./debian.ts";
import { filesIn } from "./folders.ts";
import { libraries, npmPackages, type Library } from "./libraries.ts";
import { requireAccepted } from "./licences.ts";
import { notices } from "./notices.ts";
import { installPackage } from "./peers.ts";
import { provide, toPackage } from "./prerequisites.ts";
import { Failure, output, refuseArguments, run } from "./programs.ts";
import { version } from "./version.ts";

const packages = resolve("dist");
/** The files in `packaging/` name what is gathered here. */
const staging = resolve("gen/package");

const systems: Partial<Record<NodeJS.Platform, { settings: string; bundle: string; ending: string }>> = {
  linux: { settings: "packaging/linux.json", bundle: "deb", ending: ".deb" },
  win32: { settings: "packaging/windows.json", bundle: "nsis", ending: ".exe" },
  darwin: { settings: "packaging/macos.json", bundle: "dmg", ending: ".dmg" },
};

function writeLicences(folder: string, shipped: Library[]): void {
  requireAccepted(shipped);
  mkdirSync(folder, { recursive: true });
  for (const name of ["LICENSE-MIT", "LICENSE-APACHE"]) copyFileSync(name, join(folder, name));
  writeFileSync(join(folder, "THIRD-PARTY-NOTICES.txt"), notices(shipped));
}

/** Builds the app, the extension and the command line, and gives the path of this system's installer for them. */
export async function makeInstaller(release: boolean): Promise<string> {
  const system = systems[process.platform];
  if (!system) throw new Failure(`There is no installer for ${process.platform}. Use \`cargo install\` instead.`);
  await provide(toPackage);
  const number = version();
  await buildExtension();
  await buildWindows();
  const programs = await buildRust(release);

  const host = output("rustc", ["--print", "host-tuple"]).trim();
  const bundles = join(dirname(programs.app), "bundle", system.bundle);
  for (const folder of [staging, bundles]) rmSync(folder, { recursive: true, force: true });
  writeLicences(join(staging, "licences"), libraries([host]));
  cpSync(extensionFolder, join(staging, "extension"), { recursive: true });
  copyFileSync(programs.cli, join(staging, `codedrop-${host}${extname(programs.cli)}`));
  const options = ["--config", system.settings, "--no-binary-patching", "--ci", ...(release ? [] : ["--debug"])];
  if (process.platform === "linux") options.push("--config", JSON.stringify(stageForDebian(programs, number, staging)));
  await run(process.execPath, "node_modules/@tauri-apps/cli/tauri.js", "bundle", ...options);

  const name = readdirSync(bundles).find((name) => name.endsWith(system.ending));
  if (!name) throw new Failure(`Tauri left no ${system.ending} file in ${bundles}. See its output above.`);
  mkdirSync(packages, { recursive: true });
  copyFileSync(join(bundles, name), join(packages, name));
  return join(packages, name);
}

/** Zips one browser's build of the extension, with the licences of what is in it. */
function zipExtension(built: string, zip: string): void {
  const folder = join(staging, basename(built));
  cpSync(built, folder, { recursive: true });
  writeLicences(folder, npmPackages(["extension"]));
  const files = filesIn(folder).map((path) => [path, readFileSync(join(folder, path))] as const);
  writeFileSync(zip, zipSync(Object.fromEntries(files)));
}

export async function makePackages(args: string[]): Promise<void> {
  refuseArguments(args, ["--debug"]);
  rmSync(packages, { recursive: true, force: true });
  const installer = await makeInstaller(!args.includes("--debug"));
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
}
