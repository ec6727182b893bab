// Fuzzes the parsers with libFuzzer, which steers by coverage. A panic, a hang or runaway memory fails the check.

import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { targetFolder } from "./build.ts";
import { provide, toFuzz } from "./prerequisites.ts";
import { Failure, output, run } from "./programs.ts";

interface Case {
  before?: Record<string, unknown>;
  reply: string;
}

const DEFAULT_SECONDS = 600;
const HANG_SECONDS = 10;
const MAX_INPUT_BYTES = 4096;
const folder = join(targetFolder, "fuzz");

/** The compiler's coverage counters, which need no nightly toolchain. */
const instrumentation = [
  "-Cpasses=sancov-module",
  "-Cllvm-args=-sanitizer-coverage-level=4",
  "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
  "-Cllvm-args=-sanitizer-coverage-pc-table",
  "-Cllvm-args=-sanitizer-coverage-trace-compares",
];

function cases(): Case[] {
  const files = readdirSync("tests/cases").filter((file) => file.endsWith(".json"));
  return files.flatMap((file) => JSON.parse(readFileSync(join("tests/cases", file), "utf8")) as Case[]);
}

/** A case's first file with each patch or block of its reply. A form feed parts the texts. */
function patchSeeds({ before = {}, reply }: Case): string[] {
  const file = Object.values(before).find((each) => typeof each === "string") ?? "";
  const blocks = reply.matchAll(/^\*\*\* Begin Patch[^]*End Patch\n|(?<=^````\w*\n)[^]*?(?=^````$)/gm);
  const asEdit = (block: string) => block.replace(/^<+ SEARCH\n|^>+ REPLACE\n/gm, "").replace("=======\n", "\f");
  return [...blocks].map(([block]) => `${file}\f${asEdit(block)}`);
}

/** Each rule of the policy's tests, with the first subject that it is tried on. */
function ruleSeeds(): string[] {
  const text = readFileSync("src-tauri/crates/policy/tests/rules.txt", "utf8");
  const rules = text.matchAll(/^(?:allow|ask|deny) (.*)(?:\n +[-+=] \w+ (.*))?/gm);
  return [...rules].map(([, rule, subject = ""]) => `${rule}\n${subject}`);
}

/** Each target, with its first inputs. */
const targets: Record<string, () => string[]> = {
  reply: () => cases().map(({ reply }) => reply),
  patch: () => cases().flatMap(patchSeeds),
  rule: ruleSeeds,
};

/** Builds the targets, and gives the folder that holds them. */
async function buildTargets(): Promise<string> {
  // With a stated target, the flags do not reach build scripts and macros.
  const host = output("rustc", ["--print", "host-tuple"]).trim();
  copyFileSync("Cargo.lock", "tests/fuzz/Cargo.lock");
  process.env.RUSTFLAGS = instrumentation.join(" ");
  const where = ["--manifest-path", "tests/fuzz/Cargo.toml", "--target-dir", folder];
  await run("cargo", "build", ...where, "--profile", "fuzz", "--target", host);
  return join(folder, host, "fuzz");
}

/** Adds `seeds` to the corpus that earlier runs left, and gives its folder. */
function seedCorpus(name: string, seeds: string[]): string {
  const corpus = join(folder, "corpus", name);
  mkdirSync(corpus, { recursive: true });
  for (const seed of seeds) writeFileSync(join(corpus, createHash("sha1").update(seed).digest("hex")), seed);
  return corpus;
}

/** Its arguments name the targets to run, where none means all, and may give `--seconds=N` for each. */
export async function checkFuzz(args: string[]): Promise<void> {
  const isTime = (arg: string) => /^--seconds=[1-9]\d*$/.test(arg);
  const seconds = Number(args.find(isTime)?.split("=")[1] ?? DEFAULT_SECONDS);
  const wanted = args.filter((arg) => !isTime(arg));
  const unknown = wanted.find((name) => !Object.hasOwn(targets, name));
  if (unknown !== undefined) {
    const choices = Object.keys(targets).join(", ");
    throw new Failure(`This task takes no argument "${unknown}". It takes --seconds=N and any of: ${choices}.`, 2);
  }
  if (process.platform === "win32") throw new Failure("This check needs Linux or macOS.");
  await provide(toFuzz);
  const programs = await buildTargets();
  const project = join(folder, "project");
  mkdirSync(project, { recursive: true });
  process.env.CODEDROP_FUZZ_PROJECT = project;
  for (const [name, seeds] of Object.entries(targets)) {
    if (wanted.length > 0 && !wanted.includes(name)) continue;
    const limits = [`-max_total_time=${seconds}`, `-timeout=${HANG_SECONDS}`, `-max_len=${MAX_INPUT_BYTES}`];
    const reports = ["-print_final_stats=1", "-print_funcs=0", `-artifact_prefix=${join(folder, name)}-`];
    await run(join(programs, name), ...limits, ...reports, seedCorpus(name, seeds()));
  }
}
