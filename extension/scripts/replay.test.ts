import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";

const scratch = mkdtempSync(join(tmpdir(), "codedrop-replay-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const body = (status: string) =>
  `data: {"v":{"response":{"status":"${status}","fragments":[{"type":"RESPONSE","content":"你好"}]}}}\n\n`;

function replay(site: string, saved?: string | Buffer) {
  if (saved) writeFileSync(join(scratch, "saved.sse"), saved);
  const args = ["--import", "tsx", join(import.meta.dirname, "replay.ts"), site, saved ? "saved.sse" : "missing.sse"];
  return spawnSync(process.execPath, args, { encoding: "utf8", env: { ...process.env, INIT_CWD: scratch } });
}

test.for([
  ["a whole reply", body("FINISHED"), true],
  ["a cut-off reply", body("INCOMPLETE"), false],
  ["a body saved by PowerShell", Buffer.from(`\ufeff${body("FINISHED")}`, "utf16le"), true],
] as const)("prints the text of %s and exits 0", ([, saved, complete]) => {
  const { status, stdout } = replay("deepseek", saved);
  expect([status, JSON.parse(stdout)]).toEqual([0, { text: "你好", complete }]);
});

test("an unknown site lists the known ones, and a missing file is named", () => {
  expect(replay("eliza")).toMatchObject({ status: 2, stderr: expect.stringContaining("chatgpt, deepseek") });
  expect(replay("qwen")).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("missing.sse") });
});
