import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { siteAt } from "../../extension/src/sites";
import { call, gate, type SiteName } from "../sites";
import type { ChatTab } from "./chat-tab";
import { append, readLog, scene } from "./scene";

const queue = (chat: ChatTab) => chat.dock.locator(".queue .request").allInnerTexts();

async function steer(chat: ChatTab, request: string): Promise<void> {
  await chat.composer.fill(request);
  await chat.composer.press("Enter");
  await expect.poll(() => queue(chat)).toContain(request);
  await expect.poll(() => chat.draft()).toBe("");
}

test("requests typed during a reply and a command go once, with the result or on their own", async () => {
  const first = gate();
  const last = gate();
  const wait = call("run_command", { command: "node wait.cjs" });
  const model = [{ text: wait, hold: first.hold }, { text: "Done.", hold: last.hold }, readLog, "The docs too."];
  const files = { "wait.cjs": `setInterval(() => require("node:fs").existsSync("go") && process.exit(), 50);\n` };
  const { site, bridge, chat } = await scene("chatgpt", model, { files, approveAll: true });
  await chat.agentSend("Run it");
  await chat.page.getByText("node wait.cjs").waitFor();
  await steer(chat, "用制表符缩进");
  await steer(chat, "Never mind");
  await chat.dock.getByRole("listitem").last().getByRole("button", { name: "Withdraw" }).click();
  await expect.poll(() => chat.draft()).toBe("Never mind");
  first.open();

  await chat.waitForStatus("running");
  await steer(chat, "And be brief");
  await chat.page.reload();
  await expect.poll(() => queue(chat)).toEqual(["用制表符缩进", "And be brief"]);
  await writeFile(join(bridge.project, "go"), "");
  await chat.page.getByText("Done.").waitFor();
  await expect.poll(() => queue(chat)).toEqual([]);
  await steer(chat, "Now the docs");
  last.open();
  await chat.page.getByText("The docs too.").waitFor();
  await chat.waitForStatus("finished");

  expect(site.received).toEqual([
    expect.stringContaining("Run it"),
    expect.stringMatching(/^\[Tool Result\][^]*用制表符缩进[^]*And be brief$/),
    expect.stringMatching(/^Now the docs\s+\[CodeDrop request \w+\]$/),
    expect.stringMatching(/^\[Tool Result\]/),
  ]);
  expect(site.received.join().match(/制表符|be brief|the docs|Never mind/g)).toHaveLength(3);
  expect([site.stops, await queue(chat)]).toEqual([0, []]);

  // The user's words stay in view. The calls, the results and the markers are folded away.
  expect(await chat.page.locator("codedrop-fold p").allInnerTexts()).toEqual([
    "Run it",
    "用制表符缩进\n\nAnd be brief",
    "Now the docs",
  ]);
  const shown = () => chat.page.locator("#app").innerText();
  expect(await shown()).not.toMatch(/\[CodeDrop|\[Tool Result|tool: /);
  await chat.cards.first().locator("summary").click();
  await chat.cards.first().getByRole("button", { name: "Show the call as written" }).click();
  expect((await shown()).match(/tool: \w+/g)).toEqual(["tool: run_command"]);
});

test("Stop stops the site's reply, and Resume sends what was queued", async () => {
  const { hold } = gate();
  const { site, bridge, chat } = await scene("deepseek", [{ text: append("one"), hold }, append("two"), "Done."]);
  await chat.agentSend("Add a line");
  await chat.page.getByText("one", { exact: true }).waitFor();
  await steer(chat, "Make it two");
  await chat.press("Stop");
  await expect.poll(() => site.stops).toBe(1);
  await chat.page.getByRole("button", { name: "Regenerate" }).waitFor();
  await chat.waitForStatus("stopped");
  expect([site.received.length, await queue(chat)]).toEqual([1, ["Make it two"]]);
  await chat.press("Resume");
  await chat.waitForStatus("finished");
  expect(site.received[1]).toMatch(/^Make it two/);
  expect([await bridge.read("log.txt"), site.stops]).toEqual(["two\n", 1]);
});

test.for<[string, SiteName]>([
  ["a textarea", "deepseek"],
  ["ProseMirror", "chatgpt"],
  ["Lexical", "kimi"],
])("in %s, @ completes the paths that may be read, and one that names nothing says so", async ([, name]) => {
  const files = {
    "src/cart.js": "the cart's code\n",
    "src/cash.js": "",
    "src/cards.js": "",
    "文档/需求 一.md": "第一条\n",
    ".env": "KEY=1\n",
    ".codedrop/settings.json": JSON.stringify({ permissions: { deny: ["Read(src/cards.js)"] } }),
  };
  const { site, chromium, chat } = await scene(name, ["Done."], { files });
  if (name === "kimi") {
    for (const url of siteAt(site.url)?.origins ?? []) await chromium.allowSite({ url });
    await (await chromium.openPopup()).getByLabel("Kimi").check();
  }
  await chat.waitForStatus("idle");
  const { keyboard } = chat.page;
  const offers = (...paths: string[]) =>
    expect.poll(() => chat.dock.locator(".paths button").allInnerTexts()).toEqual(paths);
  await chat.composer.click();
  await keyboard.type("See @s");
  await offers("src/");
  await keyboard.press("Tab");
  await offers("src/cart.js", "src/cash.js");
  await keyboard.press("ArrowUp");
  await keyboard.press("ArrowDown");
  await keyboard.press("Enter");
  await keyboard.type("和@需求");
  await offers("文档/需求 一.md");
  await chat.dock.locator(".paths button").click();
  await keyboard.type("`@types/node` @src/cards.js @.en");
  await chat.dock.getByText("No file of the project matches @.en", { exact: true }).waitFor();
  await keyboard.press("Escape");
  await chat.dock.locator(".paths").waitFor({ state: "detached" });
  const draft = 'See @src/cart.js 和@"文档/需求 一.md" `@types/node` @src/cards.js @.en';
  expect((await chat.draft()).replaceAll("\u00a0", " ")).toBe(draft);

  await keyboard.press("Alt+Enter");
  await chat.dock.getByRole("alert").getByText("Nothing was attached for @src/cards.js, @.en:").waitFor();
  await expect.poll(() => site.received).toEqual([expect.stringMatching(/the cart's code[^]*第一条/)]);
});
