import { resolve } from "node:path";
import { provide, toBuild } from "./prerequisites.ts";
import { refuseArguments, run } from "./programs.ts";

export const extensionFolder = resolve("extension/dist/chrome-mv3");

export const buildExtension = () => run("npm", "run", "--silent", "build", "--workspace", "extension");

/** The windows are embedded in the app, so this comes before `buildRust`. */
export const buildWindows = () => run("npm", "run", "--silent", "build", "--workspace", "ui");

/** Builds the app and the command line, and gives their paths. */
export async function buildRust(release = false): Promise<{ app: string; cli: string }> {
  await run("cargo", "build", "--workspace", ...(release ? ["--release"] : []));
  const folder = resolve(process.env.CARGO_TARGET_DIR ?? "target", release ? "release" : "debug");
  const suffix = process.platform === "win32" ? ".exe" : "";
  return { app: resolve(folder, `codedrop-desktop${suffix}`), cli: resolve(folder, `codedrop${suffix}`) };
}

export async function build(args: string[]): Promise<{ app: string; cli: string }> {
  refuseArguments(args.filter((arg) => arg !== "--release"));
  await provide(toBuild);
  await buildExtension();
  await buildWindows();
  const built = await buildRust(args.includes("--release"));
  console.error(`
App:           ${built.app}
Command line:  ${built.cli}
Extension:     ${extensionFolder}

To load the extension, open chrome://extensions, turn on Developer mode, press "Load unpacked" and choose that folder.`);
  return built;
}
