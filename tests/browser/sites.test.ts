/** The loop on each bundled site. One browser serves them all, since starting one is most of a test's time. */
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { siteAt } from "../../extension/src/sites";
import { call, gate, startSite, type Answer, type SiteName, type SiteOptions, type StandIn } from "../sites";
import { startBridge, type Bridge } from "./bridge";
import { launchChromium, type Chromium } from "./chromium";
import { append, readLog, scene } from "./scene";

/** Longer than a batch of typing, with what editors and renderers like to change. */
const CODE = `def f():\n\treturn  '<b>你好</b> &amp; 🌱'\n\n\n  # \`\`\`not a fence\n${"f()\n".repeat(30)}`;

const SITES: [SiteName, label: string | undefined, source: string, SiteOptions?][] = [
  ["chatgpt-november", undefined, "stream", { keepsOpen: true }],
  ["deepseek", undefined, "stream"],
  ["claude-october", "Claude.ai", "stream"],
  ["qwen", "Qwen", "stream", { sharedId: "guest" }],
  ["zai", "Z.ai", "stream"],
  ["grok", "Grok", "stream"],
  ["kimi", "Kimi", "copy"],
  ["gemini", "Gemini", "copy"],
  ["aistudio", "AI Studio", "copy"],
  ["doubao", "Doubao", "copy"],
];

describe("with every site turned on", () => {
  const sites = {} as Record<SiteName, StandIn>;
  let scripts: (string | Answer)[] = [];
  let bridge: Bridge;
  let chromium: Chromium;

  beforeAll(async () => {
    const next = () => scripts.shift() ?? "";
    for (const [name, , , options] of SITES) sites[name] = await startSite(name, [next], options);
    bridge = await startBridge({ mode: "acceptEdits" });
    chromium = await launchChromium(Object.values(sites));
    const popup = await chromium.useToken(bridge.port, bridge.token);
    for (const [name, label] of SITES) {
      if (!label) continue;
      for (const url of siteAt(sites[name].url)?.origins ?? []) await chromium.allowSite({ url });
      await popup.getByLabel(label, { exact: true }).check();
    }
    await popup.close();
  });

  afterAll(async () => {
    await chromium?.close();
    await bridge?.close();
    for (const site of Object.values(sites)) await site.close();
  });

  /** Asks in a new chat, and gives what is new on the site since. */
  async function ask(name: SiteName, model: (string | Answer)[], onTestFinished: (end: () => Promise<void>) => void) {
    const site = sites[name];
    const earlier = site.received.length;
    scripts = model;
    const chat = await chromium.openChat(site);
    onTestFinished(() => chat.page.close());
    await chat.agentSend("Please help");
    return { chat, received: () => site.received.slice(earlier), turns: () => bridge.turns(site.received[earlier]) };
  }

  test.for(SITES)(
    "on %s the model writes a file and reads it back exactly",
    async ([name, , source], { onTestFinished }) => {
      const path = `${name}.py`;
      const text = `好的。\n\n${call("write_file", { path }, CODE)}\n\n${call("read_file", { path })}`;
      const { chat, received, turns } = await ask(
        name,
        [{ thinking: append("thought"), text }, "Done."],
        onTestFinished,
      );
      await chat.waitForStatus("finished");

      expect(await bridge.read(path)).toBe(CODE);
      const [first, last] = await turns();
      expect([first?.calls.length, first?.source, last?.source, bridge.asked]).toEqual([2, source, source, 0]);
      expect(
        received()
          .slice(1)
          .map((it) => it.trim()),
      ).toEqual([first?.message?.trim()]);
      expect(await chat.cards.count()).toBe(2);
    },
  );

  test("of Qwen's two candidates, only the one that the user prefers runs", async ({ onTestFinished }) => {
    const write = (text: string) => call("create_file", { path: "rivals.txt" }, text);
    const { chat, turns } = await ask("qwen", [{ text: write("one"), rival: write("two") }, "Done."], onTestFinished);
    await chat.waitForStatus("rivals");
    expect(await turns()).toEqual([]);
    await chat.pressOnSite("Prefer 2");
    await chat.waitForStatus("finished");
    expect(await bridge.read("rivals.txt")).toBe("two\n");
  });

  test.for([
    ["deepseek", "ban", /user is muted.*2099|2099.*user is muted/s],
    ["zai", "captcha", /请完成验证/],
    ["grok", "limit", /limit/],
    ["kimi", "ban", /已被禁言，3 天后解除/],
  ] as const)(
    "on %s a %s stops the loop in the site's words, and Resume goes on",
    async ([name, ending, words], { onTestFinished }) => {
      const { chat, received } = await ask(
        name,
        [call("list_dir", { path: "." }), { ending }, "Done."],
        onTestFinished,
      );
      await chat.waitForStatus("limit");
      expect(await chat.dock.innerText()).toMatch(words);
      expect(received()).toHaveLength(1);
      await chat.press("Resume");
      await chat.waitForStatus("finished");
      expect(received()).toHaveLength(2);
    },
  );

  test("a reply on Claude.ai's timeline that a reload interrupts is copied from the page", async ({
    onTestFinished,
  }) => {
    const rest = gate();
    const model = [{ text: call("append_file", { path: "once.txt" }, "one"), hold: rest.hold }, "Done."];
    const { chat, turns } = await ask("claude-october", model, onTestFinished);
    await chat.page.waitForURL(/\/chat\//);
    await chat.page.reload();
    await chat.waitForStatus("replying");
    rest.open();
    await chat.waitForStatus("finished");
    expect([await bridge.read("once.txt"), (await turns()).map(({ source }) => source)]).toEqual([
      "one\n",
      ["copy", "stream"],
    ]);
  });
});

test("on ChatGPT, signed out, the model reads and finishes", async () => {
  const { site, chat, turns } = await scene("chatgpt-signed-out", [readLog, "Done."], { files: { "log.txt": CODE } });
  await chat.agentSend("Read the log");
  await chat.waitForStatus("finished");
  const [first, last] = await turns();
  expect([first?.source, last?.source, site.received[1]?.trim()]).toEqual(["stream", "stream", first?.message?.trim()]);
});
