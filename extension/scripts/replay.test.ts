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
  expect([status, JSON.parse(stdout)]).toEqual([0, { text: "你好", complete, limit: null }]);
});

test("a ban gives the site's words and its end", () => {
  const ban = { code: 0, data: { biz_code: 5, biz_msg: "user is muted", biz_data: { mute_until: 86_400 } } };
  const printed = JSON.parse(replay("deepseek", JSON.stringify(ban, null, 2)).stdout);
  expect(printed).toEqual({ text: "", complete: false, limit: "user is muted", until: "1970-01-02T00:00:00.000Z" });
});

test("a saved page is read with a site file of the user's own", () => {
  const mine = { id: "mine", name: "Mine", origins: ["http://localhost:3000"], selectors: { reply: ".said" } };
  writeFileSync(join(scratch, "mine.json"), JSON.stringify(mine));
  const { stdout } = replay("mine.json", '<!doctype html><div class="said"><pre>\r\na\r\n\tb</pre></div>');
  expect(JSON.parse(stdout)).toMatchObject({ complete: true, code: ["a\n\tb"], matches: { reply: 1 } });
});

test("a code block is read with its own blank lines, and none of its wrappers'", () => {
  const mine = { id: "mine", name: "Mine", origins: ["http://localhost:3000"], selectors: { reply: ".said" } };
  writeFileSync(join(scratch, "mine.json"), JSON.stringify(mine));
  const code = "<span>a</span>\n\n\tb\n";
  const pygments = `<div class="codehilite"><button>Copy</button><pre><span></span><code>${code}</code></pre></div>\n`;
  const numbered = `<table><tr><td><pre>1\n2\n3</pre></td><td><pre><code>${code}</code></pre></td></tr></table>\n`;
  const blocks = [
    // As Panel draws it.
    `<pre><code class="language-text">${pygments}</code></pre>`,
    pygments,
    `<pre><code>${numbered}</code></pre>`,
    "<pre><code><div>a\n</div><div>\n</div><div>\tb\n</div></code></pre>",
    `<pre><button>Copy</button>${code}</pre>`,
  ];
  const { stdout } = replay("mine.json", `<!doctype html><div class="said">${blocks.join("\n")}</div>`);
  expect(JSON.parse(stdout)).toMatchObject({ complete: true, code: blocks.map(() => "a\n\n\tb") });
});

test("an unknown site lists the known ones, and a missing file is named", () => {
  expect(replay("eliza")).toMatchObject({ status: 2, stderr: expect.stringContaining("chatgpt, deepseek") });
  expect(replay("qwen")).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("missing.sse") });
});
