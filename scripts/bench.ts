import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { isPart, parts } from "../tests/bench/parts.ts";
import { build } from "./build.ts";
import { installPackage } from "./peers.ts";
import { provide, toMeasure } from "./prerequisites.ts";
import { Failure, find, run } from "./programs.ts";

const tree = "linux-source-6.1";

/** The tree's own `.gitignore` ignores everything. */
const unpack = `
  cd "$1"
  apt-get download ${tree}
  dpkg-deb --fsys-tarfile ${tree}_*.deb | tar -xO ./usr/src/${tree}.tar.xz | tar -xJ --no-same-owner
  cd ${tree}
  rm .gitignore
  export GIT_CONFIG_GLOBAL=/dev/null
  git init --quiet
  git add --all
  git -c gc.auto=0 -c user.name=bench -c user.email=bench@example.invalid commit --quiet --message "The large tree"`;

async function installTree(cache: string): Promise<void> {
  if (existsSync(join(cache, tree))) return;
  if (!find("apt-get")) {
    throw new Failure(`Put Debian's ${tree} in ${cache}, without its top-level .gitignore, and commit it to git.`);
  }
  const partial = join(cache, "partial");
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial);
  await run("bash", "-eo", "pipefail", "-c", unpack, "bash", partial);
  renameSync(join(partial, tree), join(cache, tree));
  rmSync(partial, { recursive: true });
}

async function installBenchPeers(cache: string): Promise<void> {
  const folder = join(cache, "peers");
  mkdirSync(folder, { recursive: true });
  for (const file of ["package.json", "package-lock.json"]) {
    copyFileSync(join("tests/bench/peers", file), join(folder, file));
  }
  await installPackage(folder);
}

/** Measures the release build. Its arguments name the parts to run; none means all. */
export async function bench(args: string[]): Promise<void> {
  const unknown = args.find((arg) => !isPart(arg));
  if (unknown !== undefined) {
    throw new Failure(`The benchmark has no part "${unknown}". Choose among: ${parts.join(", ")}.`, 2);
  }
  if (process.platform !== "linux")
    throw new Failure("The benchmark reads /proc and draws in Xvfb, so it needs Linux.");
  const { env } = process;
  // Outside the checkout, so that no linter walks it and no peer takes the checkout for its project.
  const cache = resolve(env.CODEDROP_BENCH_CACHE ?? join(homedir(), ".cache/codedrop-bench"));
  env.CODEDROP_BENCH_CACHE = cache;
  await provide(toMeasure);
  await installBenchPeers(cache);
  await installTree(cache);
  if (!env.CODEDROP_BIN) {
    const { app, cli } = await build(["--release"]);
    env.CODEDROP_BIN = cli;
    env.CODEDROP_DESKTOP_BIN ??= app;
  }
  env.CODEDROP_BIN = resolve(env.CODEDROP_BIN);
  env.CODEDROP_DESKTOP_BIN = resolve(env.CODEDROP_DESKTOP_BIN ?? join(dirname(env.CODEDROP_BIN), "codedrop-desktop"));
  await run(process.execPath, "--import", "tsx", "tests/bench/main.ts", ...args);
}
