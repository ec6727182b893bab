import { expect, test } from "vitest";
import { call, type SiteName, type SiteOptions } from "../sites";
import { append, readLog, scene } from "./scene";

const SOURCE = "function greet() {\n\treturn  '你好 <b>&amp;</b> 🌱';\n\n    // two  spaces\n}\n";
const EDIT = "<<<<<<< SEARCH\nfunction greet() {\n=======\nfunction welcome() {\n>>>>>>> REPLACE";

test.for<[string, SiteName, SiteOptions]>([
  ["ChatGPT", "chatgpt", {}],
  ["ChatGPT over its WebSocket", "chatgpt", { handoff: true }],
  ["ChatGPT's older markup", "chatgpt-classic", {}],
  ["DeepSeek", "deepseek", {}],
])("on %s the model reads, edits after approval, and finishes", async ([, name, options]) => {
  const { site, bridge, chat, turns } = await scene(
    name,
    [
      {
        thinking: append("thought"),
        text: `先看看。\n\n${call("list_dir", { path: "." })}\n\n${call("read_file", { path: "a.js" })}`,
      },
      `Renaming it.\n\n${call("edit_file", { path: "a.js" }, EDIT)}`,
      "Done.",
    ],
    { ...options, mode: "default", files: { "a.js": SOURCE } },
  );
  await chat.agentSend("Rename greet");
  await chat.waitForStatus("approval");
  expect(await bridge.read("a.js")).toBe(SOURCE);
  await bridge.answer("y");
  await chat.waitForStatus("finished");

  expect(await bridge.read("a.js")).toBe(SOURCE.replace("greet", "welcome"));
  expect(await bridge.read("log.txt")).toBe("");
  const [read, edit, done] = await turns();
  expect(site.received[0]).toContain("Rename greet");
  expect(site.received.slice(1).map((it) => it.trim())).toEqual([read?.message?.trim(), edit?.message?.trim()]);
  expect([read, edit, done].map((turn) => [turn?.source, turn?.delivery])).toEqual([
    ["stream", "delivered"],
    ["stream", "delivered"],
    ["stream", "none"],
  ]);
  expect(await chat.cards.locator("code").allInnerTexts()).toEqual(["list_dir", "read_file", "edit_file"]);
  expect(await chat.dock.locator(".agent-send").innerText()).toContain("garden");
  expect(site.stops).toBe(0);
});

test("a later request continues the conversation without the instructions, and a reminder takes one click", async () => {
  const { site, bridge, chat, turns } = await scene("chatgpt", [
    "Hello.",
    "I cannot reach your files.",
    append("one"),
    "Done.",
  ]);
  await chat.agentSend("Say hello");
  await chat.waitForStatus("finished");
  await chat.composer.fill("Add a line");
  await chat.composer.press("Alt+Enter");
  await expect.poll(turns).toHaveLength(2);
  expect(site.received[1]).toContain("Add a line");
  expect(site.received[1]).not.toContain("search_files");

  await chat.press("Remind the model");
  await expect.poll(turns).toHaveLength(4);
  expect(site.received[2]).toContain("```codedrop");
  expect(await bridge.read("log.txt")).toBe("one\n");
});

test("a rejection's note reaches the model, and Stop withdraws an approval", async () => {
  const { site, bridge, chat, turns } = await scene("deepseek", [append("one"), append("two"), "Done."], {
    mode: "default",
  });
  await chat.agentSend("Add a line");
  await bridge.answer("n 请用大写");
  await expect.poll(() => bridge.asked).toBe(2);
  expect(site.received[1]).toContain("请用大写");

  await chat.waitForStatus("approval");
  await chat.press("Stop");
  await chat.waitForStatus("stopped");
  expect((await turns()).map(({ state }) => state)).toEqual(["done", "done"]);
  expect(await bridge.read("log.txt")).toBe("");
  expect(site.received).toHaveLength(2);
});

test("a card shows its result as text, and its Undo asks in the app", async () => {
  const files = { "log.txt": "<img src=x>\n" };
  const { bridge, chat } = await scene("deepseek", [readLog, append("one"), "Done."], { files });
  await chat.agentSend("Add a line");
  await chat.waitForStatus("finished");
  await chat.cards.first().locator("summary").click();
  expect(await chat.cards.first().locator("pre").innerText()).toContain("<img src=x>");

  await chat.cards.getByRole("button", { name: "Undo" }).click();
  await chat.waitForStatus("undoApproval");
  expect(await bridge.read("log.txt")).toBe("<img src=x>\none\n");
  await bridge.answer("y");
  await chat.cards.getByText("These changes were undone").waitFor();
  expect(await bridge.read("log.txt")).toBe("<img src=x>\n");
});

test("bypass mode is shown beside Agent send, before and during a conversation", async () => {
  const { chat } = await scene("chatgpt", ["Hello."], { mode: "bypass" });
  const badge = chat.dock.getByText("Bypass: nothing asks");
  await badge.waitFor();
  await chat.agentSend("Say hello");
  await chat.waitForStatus("finished");
  expect(await badge.isVisible()).toBe(true);
});

test("Continue in a new chat carries over the request, the changes and the last words", async () => {
  const { site, bridge, chat } = await scene("chatgpt", [
    append("one"),
    "Next I will add two.",
    append("two"),
    "Done.",
  ]);
  await chat.agentSend("Count to two");
  await chat.waitForStatus("finished");
  const old = chat.page.url();
  await chat.chooseFromMenu("Continue in a new chat");
  await expect.poll(() => site.received).toHaveLength(4);
  await chat.waitForStatus("finished");

  for (const part of ["Count to two", "log.txt", "Next I will add two."]) expect(site.received[2]).toContain(part);
  expect(chat.page.url()).not.toBe(old);
  expect(await bridge.read("log.txt")).toBe("one\ntwo\n");
});
