// Jobs whose cost could grow faster than their size. Each is run at its usual size and at ten times that.

import { deepStrictEqual, match, ok } from "node:assert";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, command, numbered, write } from "../../desktop/rig/replies";
import { call as blockCall } from "../../sites/model";
import { cliBinary, Place } from "./place";
import { launch, metered, peakIn } from "./program";
import type { Cost } from "./sampling";

export interface LargeJob {
  work: string;
  /** The usual size, and what it counts. */
  size: number;
  unit: string;
  /** Runs the job in a new project, and fails if its outcome is wrong. */
  run(size: number): Promise<Cost>;
}

/** Applies a reply, and fails unless its calls end with `statuses`. */
async function apply(place: Place, reply: string, statuses: string[]): Promise<Cost & { message: string }> {
  const start = performance.now();
  const line = [cliBinary, "apply", "--output-format", "json", "--permission-mode", "bypass"];
  const { child, ended, errors } = launch(metered(line), place.setting);
  const chunks: Buffer[] = [];
  child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
  child.stdin.end(reply);
  await ended;
  const ms = performance.now() - start;
  ok(chunks.length > 0, `There was no answer: ${errors().slice(-500)}`);
  const answer = JSON.parse(Buffer.concat(chunks).toString()) as { results: { status: string }[]; message?: string };
  const message = answer.message ?? "";
  const ends = answer.results.map(({ status }) => status);
  deepStrictEqual(ends, statuses, message.slice(0, 500));
  return { ms, mib: peakIn(errors()), message };
}

async function changes(before: string | Buffer, reply: string, after: string | Buffer): Promise<Cost> {
  const place = new Place();
  const file = join(place.root, "a.txt");
  writeFileSync(file, before);
  const cost = await apply(place, reply, ["ok"]);
  ok(readFileSync(file).equals(Buffer.from(after)), "The file's bytes are wrong.");
  return cost;
}

async function refuses(text: string, reply: string, reason: RegExp): Promise<Cost> {
  const cost = await apply(new Place().write("a.txt", text), reply, ["error"]);
  match(cost.message, reason);
  return cost;
}

const section = (search: string, replace: string) => `<<<<<<< SEARCH\n${search}=======\n${replace}>>>>>>> REPLACE\n`;
const sections = (text: string) => blockCall("edit_file", { path: "a.txt" }, text);
const everywhere = (search: string, replace: string) =>
  call("edit_file", { path: "a.txt", search, replace, all: true });
const repeated = (count: number, each: (n: number) => string) =>
  Array.from({ length: count }, (_, index) => each(index + 1)).join("");

/** Ten lines for each of `count` places, of which the fifth has `value`. */
const settings = (count: number, value: number) =>
  numbered(10 * count, (n) => `setting_${n} = ${n % 10 === 5 ? value : 0}`);
const setting = (place: number, value: number) => `setting_${10 * place - 5} = ${value}\n`;

/** "这个函数不会修改任何的" in GBK. Node has no encoder for it. */
const gbkWords = Buffer.from("d5e2b8f6baafcafdb2bbbbe1d0deb8c4c8cebaceb5c4", "hex");
const gbkLine = (count: number, word: string) =>
  Buffer.concat(
    Array<Buffer[]>(count)
      .fill([gbkWords, Buffer.from(word)])
      .flat(),
  );

export const largeJobs: LargeJob[] = [
  {
    work: "A section with a 21 KB replacement that fits everywhere",
    size: 20_000,
    unit: "hits",
    run: (hits) => refuses("}\n".repeat(hits), sections(section("}\n", "replaced();\n".repeat(1750))), /occurs/),
  },
  {
    work: "`all` within one line of GBK",
    size: 200,
    unit: "hits",
    run: (hits) => changes(gbkLine(hits, " old "), everywhere("old", "new"), gbkLine(hits, " new ")),
  },
  {
    work: "`all` within one line of UTF-8",
    size: 2000,
    unit: "hits",
    run: (hits) => changes("这个函数 old ".repeat(hits), everywhere("old", "new"), "这个函数 new ".repeat(hits)),
  },
  {
    work: "Equal lines, sought in 100 times as many",
    size: 200,
    unit: "lines",
    run: (lines) => refuses("same\n".repeat(100 * lines), sections(section("same\n".repeat(lines), "x\n")), /occurs/),
  },
  {
    work: "The same with a last line that differs",
    size: 200,
    unit: "lines",
    run: (lines) =>
      refuses("same\n".repeat(100 * lines), sections(section(`${"same\n".repeat(lines)}am\n`, "x\n")), /is not in/),
  },
  {
    work: "A run of one letter, sought in one 100 times as long",
    size: 2000,
    unit: "letters",
    run: (letters) =>
      refuses(
        "a".repeat(100 * letters),
        call("edit_file", { path: "a.txt", search: "a".repeat(letters), replace: "b" }),
        /occurs/,
      ),
  },
  {
    work: "A diff with no line numbers",
    size: 1000,
    unit: "hunks",
    run: (count) => {
      const hunks = repeated(count, (n) => `@@\n-${setting(n, 1)}+${setting(n, 2)}`);
      const reply = call("apply_diff", { diff: `--- a/a.txt\n+++ b/a.txt\n${hunks}` });
      return changes(settings(count, 1), reply, settings(count, 2));
    },
  },
  {
    work: "Sections for one file",
    size: 300,
    unit: "sections",
    run: (count) => {
      const reply = sections(repeated(count, (n) => section(setting(n, 1), setting(n, 2))));
      return changes(settings(count, 1), reply, settings(count, 2));
    },
  },
  {
    work: "`batch_create` with Chinese names, beside as many files",
    size: 500,
    unit: "files",
    run: async (count) => {
      const place = new Place();
      for (let n = 1; n <= count; n++) place.write(`文档/旧${n}.txt`, "旧的内容\n");
      const files = Array.from({ length: count }, (_, n) => ({ path: `文档/新${n + 1}.txt`, content: "新的内容\n" }));
      const cost = await apply(place, call("batch_create", { files }), ["ok"]);
      ok(place.read(`文档/新${count}.txt`) === "新的内容\n", "The last file is wrong.");
      return cost;
    },
  },
  {
    work: "A reply with an unclosed `<think>` on each line",
    size: 10_000,
    unit: "lines",
    run: (lines) => changes("", `${"It names the <think> tag\n".repeat(lines)}${write("a.txt", "b\n")}`, "b\n"),
  },
  {
    work: "A new file at the end of a long path",
    size: 20,
    unit: "folders",
    run: async (depth) => {
      const place = new Place();
      const path = `${"d/".repeat(depth)}a.txt`;
      const cost = await apply(place, write(path, "a\n"), ["ok"]);
      ok(place.read(path) === "a\n", "The file is wrong.");
      return cost;
    },
  },
  {
    work: "A reply of commands with 14 KB of output each",
    size: 20,
    unit: "commands",
    run: (count) => apply(new Place(), command("seq 3000").repeat(count), Array<string>(count).fill("ok")),
  },
];
