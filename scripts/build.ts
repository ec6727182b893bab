import { resolve } from "node:path";
import { keepTimesIfSame } from "./folders.ts";
import { provide, toBuild } from "./prerequisites.ts";
import { refuseArguments, run } from "./programs.ts";

export const extensionFolder = resolve("extension/dist/chrome-mv3");

export const firefoxFolder = resolve("extension/dist/firefox-mv3");

export const targetFolder = resolve(process.env.CARGO_TARGET_DIR ?? "target");

export interface Programs {
  app: string;
  cli: string;
}

/** The app embeds the folder, so this comes before `buildRust`. Cargo compiles the app again when its times change. */
const buildEmbedded = (workspace: string, folder: string) =>
  keepTimesIfSame(folder, () => run("npm", "run", "--silent", "build", "--workspace", workspace));

export const buildExtension = () => buildEmbedded("extension", extensionFolder);

export const buildForFirefox = () => run("npm", "run", "--silent", "build:firefox", "--workspace", "extension");

export const buildWindows = () => buildEmbedded("ui", "ui/dist");

export function programsIn(folder: string, platform = process.platform): Programs {
  const suffix = platform === "win32" ? ".exe" : "";
  return { app: resolve(folder, `codedrop-desktop${suffix}`), cli: resolve(folder, `codedrop${suffix}`) };
}

/** Builds the app and the command line, and gives their paths. */
export async function buildRust(release = false): Promise<Programs> {
  await run("cargo", "build", ...(release ? ["--release"] : []), "--workspace");
  return programsIn(resolve(targetFolder, release ? "release" : "debug"));
}

export async function build(args: string[]): Promise<Programs> {
  refuseArguments(args, ["--release"]);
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
