// Installs CodeDrop outside the checkout, as a user does, and runs `tests/install` on what was installed.

import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { programsIn, targetFolder } from "./build.ts";
import { makeInstaller } from "./package.ts";
import { installPackage } from "./peers.ts";
import { apt, provide, toTest } from "./prerequisites.ts";
import { Failure, output, refuseArguments, run, succeeds } from "./programs.ts";
import { underWine } from "./windows-install-check.ts";

const ways = { deb: fromDeb, cargo: withCargo, windows: underWine };

function testInstalled(way: keyof typeof ways, folder: string): Promise<void> {
  const { app, cli } = programsIn(folder);
  Object.assign(process.env, { CODEDROP_INSTALLED_BY: way, CODEDROP_DESKTOP_BIN: app, CODEDROP_BIN: cli });
  return run("npm", "run", "test:install", "--workspace", "tests");
}

async function fromDeb(release: boolean): Promise<void> {
  if (succeeds("dpkg", "--status", "codedrop")) {
    throw new Failure(
      "The package codedrop is installed, and this check would replace and remove it. " +
        "Remove it yourself, or run `npm run check:install -- cargo`.",
    );
  }
  const deb = await makeInstaller(release);
  try {
    await apt("install", "--yes", "--no-install-recommends", deb);
    await testInstalled("deb", "/usr/bin");
  } finally {
    if (succeeds("dpkg", "--status", "codedrop")) await apt("purge", "--yes", "codedrop");
  }
}

/** Cargo names its copies of a repository after it, so this name tells the check's from any of the user's. */
const cloneName = "codedrop-install-check";

function removeSources(clone: string): void {
  rmSync(clone, { recursive: true, force: true });
  const cache = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "git");
  for (const folder of [join(cache, "checkouts"), join(cache, "db")].filter(existsSync)) {
    const copies = readdirSync(folder).filter((name) => name.startsWith(`${cloneName}-`));
    for (const name of copies) rmSync(join(folder, name), { recursive: true });
  }
}

async function withCargo(release: boolean): Promise<void> {
  if (output("git", ["status", "--porcelain"]))
    console.error("\nCargo installs the last commit, without your changes.");
  const clone = resolve("gen", cloneName);
  const root = mkdtempSync(join(tmpdir(), "codedrop-installed-"));
  try {
    try {
      removeSources(clone);
      await run("git", "clone", "--quiet", "--bare", "--single-branch", ".", clone);
      // With the checkout's target folder, most libraries need no compiling.
      const options = ["--root", root, "--target-dir", targetFolder, ...(release ? [] : ["--debug"])];
      const source = ["--locked", "--git", pathToFileURL(clone).href];
      await run("cargo", "install", ...source, ...options, "codedrop-desktop", "codedrop");
    } finally {
      // Before the tests, so that the programs cannot lean on their sources.
      removeSources(clone);
    }
    await testInstalled("cargo", join(root, "bin"));
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

export async function checkInstall(args: string[]): Promise<void> {
  refuseArguments(args, [...Object.keys(ways), "--debug"]);
  if (process.platform !== "linux") throw new Failure("This check needs Linux, as the tests of the real windows do.");
  const named = Object.entries(ways).filter(([name]) => args.includes(name));
  await installPackage("tests/peers");
  for (const [name, check] of named.length > 0 ? named : Object.entries(ways)) {
    if (name !== "windows") await provide(toTest);
    await check(!args.includes("--debug"));
    console.error(`\nInstalled by way of ${name}, CodeDrop passes the check.`);
  }
}
