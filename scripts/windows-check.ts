// Type-checks the Rust code for Windows, on Linux. Nothing is linked, so the C compiler's output may be empty.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { targetFolder } from "./build.ts";
import { provide, toCheckWindows } from "./prerequisites.ts";
import { Failure, find, output, refuseArguments, run } from "./programs.ts";

const target = "x86_64-pc-windows-msvc";
const folder = join(targetFolder, "windows-check");

const standIn = `#!/bin/sh
for argument; do
  case $argument in
    [-/]Fo?*) : > "\${argument#?Fo}" ;;
    [-/]out:* | [-/]OUT:*) : > "\${argument#*:}" ;;
  esac
done
`;

/** A sysroot with the standard library for Windows: the toolchain's own, or else one from conda-forge. */
async function sysroot(): Promise<string> {
  const hasTarget = (root: string) => existsSync(join(root, "lib/rustlib", target, "lib"));
  const own = output("rustc", ["--print", "sysroot"]).trim();
  if (hasTarget(own)) return own;
  const rust = output("rustc", ["--version"]).split(" ")[1];
  const fetched = join(folder, `rust-std-${rust}`);
  if (hasTarget(fetched)) return fetched;
  if (!find("micromamba")) {
    throw new Failure(`Rust's library for Windows is missing. Run \`rustup target add ${target}\`, then try again.`);
  }
  process.env.CONDA_OVERRIDE_WIN = "10";
  const options = ["--yes", "--quiet", "--no-deps", "--prefix", fetched, "--channel", "conda-forge"];
  await run("micromamba", "create", ...options, `rust-std-${target}=${rust}`);
  return fetched;
}

export async function checkWindows(args: string[]): Promise<void> {
  refuseArguments(args);
  if (process.platform !== "linux") throw new Failure("This check is for Linux. On Windows, run `npm run lint`.");
  await provide(toCheckWindows);
  const tools = join(folder, "bin");
  mkdirSync(tools, { recursive: true });
  for (const name of ["cl.exe", "lib.exe", "ml64.exe"]) writeFileSync(join(tools, name), standIn, { mode: 0o755 });
  const suffix = target.replaceAll("-", "_");
  Object.assign(process.env, {
    [`CARGO_TARGET_${suffix.toUpperCase()}_RUSTFLAGS`]: `--sysroot ${await sysroot()}`,
    [`CC_${suffix}`]: join(tools, "cl.exe"),
    [`AR_${suffix}`]: join(tools, "lib.exe"),
    // BLAKE3 then leaves out its assembly code.
    CARGO_FEATURE_PURE: "1",
    PATH: `${tools}${delimiter}${process.env.PATH}`,
  });
  await run("cargo", "check", "--workspace", "--locked", "--target", target);
}
