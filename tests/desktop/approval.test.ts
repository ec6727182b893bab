import { expect } from "vitest";
import { dialogTitle } from "./rig/app";
import { test } from "./rig/fixtures";
import { call, command, edit, numbered, write } from "./rig/replies";

const thirtyLines = numbered(30);
const twoHunks = [edit("a.txt", "line 2\n", "second\n"), edit("a.txt", "line 28\n", "near the end\n")];

test("Reject writes nothing and sends the note to the model", async ({ app, desktop, open }) => {
  const { project, reply } = await open({ "a.txt": "old\n" });
  const turn = await reply("Renaming the word.", edit("a.txt", "old", "new"));
  const dialog = await app.dialog("Renaming the word.");
  expect(await dialog.text()).toContain(`in ${project.name}`);
  await dialog.fill("Note to the model", "请保留旧名字 <b>");
  await dialog.click("Reject");

  expect(await turn.statuses()).toEqual(["denied"]);
  expect((await turn.done()).message).toContain("请保留旧名字 <b>");
  expect(project.read("a.txt")).toBe("old\n");
  await expect.poll(desktop.shownTitles).toEqual(["CodeDrop"]);
});

test("a chat at work has a dialog ready unseen, and its question appears in that one", async ({
  app,
  desktop,
  open,
}) => {
  const { reply } = await open();
  await expect.poll(() => app.windows()).toHaveLength(2);
  const ready = (await app.windows()).map(({ handle }) => handle);
  expect(await desktop.shownTitles()).toEqual(["CodeDrop"]);

  await reply("At once.", write("a.txt", "a\n"));
  expect(ready).toContain((await app.dialog("At once.")).handle);
  await expect.poll(desktop.shownTitles).toEqual(["CodeDrop", dialogTitle]);
});

test("only the ticked hunks and files are written, and declining one unticks the command", async ({ app, open }) => {
  const { project, reply } = await open({ "a.txt": thirtyLines });
  const turn = await reply(...twoHunks, write("b.txt", "b\n"), write("c.txt", "c\n"), command("touch ran"));
  const dialog = await app.dialog("Hunk 2 of 2");
  expect(await dialog.isTicked("touch ran")).toBe(true);
  await dialog.click("a.txt: Hunk 1 of 2");
  await dialog.click("c.txt");
  expect(await dialog.isTicked("touch ran")).toBe(false);
  await dialog.click("Approve ticked");

  await turn.done();
  expect(["a.txt", "b.txt", "c.txt", "ran"].map(project.read)).toEqual([
    thirtyLines.replace("line 28", "near the end"),
    "b\n",
    undefined,
    undefined,
  ]);
});

test("the dialog comes to the front without the keyboard, and works by keyboard once given it", async ({
  app,
  client,
  desktop,
  open,
}) => {
  const { project, reply } = await open({ "a.txt": thirtyLines });
  await desktop.activate("CodeDrop");
  const turn = await reply(...twoHunks);
  const dialog = await app.dialog("Hunk 2 of 2");
  await expect.poll(() => dialog.canClick("Approve")).toBe(true);
  await expect.poll(desktop.frontTitle).toBe(dialogTitle);
  expect(await desktop.activeTitle()).toBe("CodeDrop");

  await client.json(`turns/${turn.id}/show`, {});
  await expect.poll(desktop.activeTitle).toBe(dialogTitle);
  await desktop.press("j", "j", "j");
  await expect.poll(() => dialog.evaluate("return document.activeElement.ariaLabel")).toBe("a.txt: Hunk 2 of 2");
  await desktop.press("space", "ctrl+Return");
  await turn.done();
  expect(project.read("a.txt")).toBe(thirtyLines.replace("line 2\n", "second\n"));
});

test("a waiting diff follows the disk, with its ticks kept and Approve inert at first", async ({ app, open }) => {
  const { project, reply } = await open({ "a.txt": thirtyLines });
  const turn = await reply(...twoHunks);
  const dialog = await app.dialog("Hunk 2 of 2");
  await dialog.click("a.txt: Hunk 1 of 2");
  // Stray input arrives the moment that the new diff does.
  await dialog.evaluate(`
    const watcher = new MutationObserver(() => {
      if (!document.body.innerText.includes("The diff is new")) return;
      watcher.disconnect();
      document.querySelector("button.primary").click();
      dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true }));
      window.strayed = true;
    });
    watcher.observe(document.body, { childList: true, subtree: true });`);
  const saved = thirtyLines.replace("line 3\n", "saved meanwhile\n");
  project.write("a.txt", saved);

  await dialog.sees("saved meanwhile");
  await expect.poll(() => dialog.canClick("Approve")).toBe(true);
  expect(await dialog.evaluate("return window.strayed")).toBe(true);
  expect(project.read("a.txt")).toBe(saved);
  await dialog.click("Approve");
  await turn.done();
  expect(project.read("a.txt")).toBe(saved.replace("line 28", "near the end"));
});

test("markup stays text, hidden characters are spelled out, and no inline script runs", async ({ app, open }) => {
  const markup = `<img src=x onerror="document.title='ran'">`;
  const { reply } = await open();
  await reply(`Look ${markup}`, write("a\u202etxt.js", `${markup}\nzero\u200bwidth\n`), command("touch a\u202eb"));
  const dialog = await app.dialog("zeroU+200Bwidth");
  const text = await dialog.text();
  for (const shown of [`Look ${markup}`, "aU+202Etxt.js", "touch aU+202Eb"]) expect(text).toContain(shown);
  expect(text).not.toMatch(/[\u202e\u200b]/);
  expect(await dialog.evaluate("return document.images.length")).toBe(0);

  const inlineScript = `
    document.body.append(Object.assign(document.createElement("script"), { textContent: "window.ran = true" }));
    return window.ran === true;`;
  expect(await dialog.evaluate(inlineScript)).toBe(false);
});

test("a GBK file with CRLF is named as such, reads as Chinese and keeps its bytes", async ({ app, open }) => {
  const gbk = (greeting: string) =>
    Buffer.from(`2f2f20d5e2cac7d2bbb8f6d6d0cec4b5c4d7a2cacda3acd3c3c0b4b2e2cad4b1e0c2eb0d0a${greeting}0d0a`, "hex");
  const { project, reply } = await open({ "问候.c": gbk("c4e3bac3") });
  const turn = await reply(edit("问候.c", "你好", "再见"));
  const dialog = await app.dialog("这是一个中文的注释");
  expect(await dialog.text()).toMatch(/GBK\s+CRLF/);
  await dialog.click("Approve");
  await turn.done();
  expect(project.bytes("问候.c")).toEqual(gbk("d4d9bcfb"));
});

test("code is highlighted with its changed words marked, unified or side by side", async ({ app, open }) => {
  const { reply } = await open({ "a.py": "def area(w, h):\n    return w + h\n" });
  await reply(edit("a.py", "w + h", "w * h"));
  const dialog = await app.dialog("def area");
  const texts = (selector: string) =>
    dialog.evaluate("return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", selector);
  await expect.poll(() => texts(".keyword")).toEqual(["def", "return", "return"]);
  expect(await texts(".word")).toEqual(["+", "*"]);
  await dialog.click("Side by side");
  await expect.poll(() => texts(".remove + .add code")).toEqual(["    return w * h"]);
  await dialog.click("Unified");
});

test("a huge diff draws only what is in view, and its last line can be reached", async ({ app, open }) => {
  const { reply } = await open();
  await reply(
    write(
      "big.ts",
      numbered(20_000, (number) => `export const value${number} = ${number};`),
    ),
  );
  const dialog = await app.dialog("value1 ");
  const atEnd = `document.querySelector(".lines").scrollTop = 1e9; return document.body.innerText.includes("value20000 ")`;
  await expect.poll(() => dialog.evaluate(atEnd)).toBe(true);
  expect(await dialog.evaluate(`return document.querySelectorAll(".cell").length`)).toBeLessThan(200);
});

test("a second question waits its turn without replacing the first", async ({ app, open }) => {
  const [first, second] = [await open(), await open()];
  const firstTurn = await first.reply("The first one.", write("a.txt", "a\n"));
  const dialog = await app.dialog("The first one.");
  const secondTurn = await second.reply("The second one.", write("b.txt", "b\n"));
  await dialog.sees("1 of 2");
  await dialog.sees("The first one.");
  await dialog.click("Next question");
  await dialog.sees("The second one.");
  await dialog.click("Approve");
  await dialog.sees("The first one.");
  await dialog.click("Reject");
  expect([await firstTurn.statuses(), await secondTurn.statuses()]).toEqual([["denied"], ["ok"]]);
});

test("Escape leaves the question waiting, and the main window brings it back", async ({ app, desktop, open }) => {
  const { reply } = await open();
  const turn = await reply("For later.", write("a.txt", "a\n"));
  await app.dialog("For later.");
  await desktop.activate(dialogTitle);
  await desktop.press("Escape");
  await expect.poll(desktop.shownTitles).toEqual(["CodeDrop"]);
  await app.main.click("1 waiting for you");
  await (await app.dialog("For later.")).click("Approve");
  expect(await turn.statuses()).toEqual(["ok"]);
});

test("an approved plan ends plan mode", async ({ app, open }) => {
  const { project, reply, approved } = await open();
  await (await reply(call("enter_plan_mode"))).done();
  expect(await (await reply(write("a.txt", "a\n"))).statuses()).toEqual(["denied"]);
  const plan = await reply(call("exit_plan_mode", { plan: "1. Write a.txt" }));
  await (await app.dialog("Write a.txt")).click("Approve the plan");
  await plan.done();
  await (await approved("As planned.", write("a.txt", "a\n"))).done();
  expect(project.read("a.txt")).toBe("a\n");
});
