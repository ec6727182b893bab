import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { test } from "./rig/fixtures";
import { call, command, edit } from "./rig/replies";
import { untickMineInUndo } from "./rig/undo";

test("a command that emptied the project is undone, and redone", async ({ app: { main }, open }) => {
  const files = { "a.txt": "one\r\n", "src/b.txt": "二\n", ".env": "KEY=1" };
  const { project, approved } = await open(files);
  await (await approved("Tidying up.", command("rm a.txt src/b.txt .env && rmdir src"))).done();
  expect(readdirSync(project.root)).toEqual([]);

  await project.show("History");
  await main.click("Undo…");
  await main.sees("Changed while the command ran");
  await main.click("Undo");
  await expect.poll(() => Object.keys(files).map(project.read)).toEqual(Object.values(files));

  await main.click("Redo…");
  await main.click("Redo");
  await expect.poll(() => readdirSync(project.root)).toEqual([]);
});

test("a file that changed while a command ran can be left as it is", async ({ app: { main }, open }) => {
  const project = await untickMineInUndo(main, open);
  await main.click("Undo");
  await main.sees("Undone.");
  expect(["a.txt", "mine.txt"].map(project.read)).toEqual(["a\n", "mine\n"]);
});

test("an undo conflict is shown and needs force, which keeps the newer version", async ({ app: { main }, open }) => {
  const { project, approved } = await open({ "a.txt": "first\n" });
  await (await approved("Second version.", edit("a.txt", "first", "second"))).done();
  project.write("a.txt", "my own work\n");

  await project.show("History");
  await main.click("Undo…");
  await main.sees("1 file has changed since");
  expect(await main.canClick("Undo")).toBe(false);
  await main.click("What changed since");
  await expect.poll(main.text).toMatch(/second[^]*my own work/);
  await main.click("Go ahead anyway");
  await main.click("Undo");
  await expect.poll(() => project.read("a.txt")).toBe("first\n");

  await main.click("Versions of a file…");
  await main.fill("File", "a.txt");
  await main.click("Kept when you went ahead anyway");
  await main.sees("my own work");
  await main.click("Restore this version");
  await expect.poll(() => project.read("a.txt")).toBe("my own work\n");
});

test("a file's versions are listed newest first", async ({ app: { main }, open }) => {
  const { project, approved } = await open({ "a.txt": "zero\n" });
  await (await approved("Step 1.", edit("a.txt", "zero", "one"))).done();
  await (await approved("Step 2.", edit("a.txt", "one", "two"))).done();
  project.write("a.txt", "one\n");
  await (await approved("Step 3.", edit("a.txt", "one", "three"))).done();
  await project.show("History");
  await main.click("Versions of this file");
  await main.sees("Before: Step 1.");
  expect((await main.text()).match(/\w+: Step \d/g)).toEqual([
    "After: Step 3",
    "After: Step 2",
    "After: Step 1",
    "Before: Step 1",
  ]);
});

test("what an undo removed is found again by a part of its name", async ({ app: { main }, desktop, open }) => {
  const { project, approved } = await open();
  await (await approved("A report.", command("mkdir out && echo the figures > out/季度-Report.txt"))).done();
  await project.show("History");
  await main.click("Undo…");
  await main.click("Undo");
  await main.sees("Undone.");
  expect(project.read("out/季度-Report.txt")).toBeUndefined();

  await main.click("Backups");
  await desktop.activate("CodeDrop");
  await main.fill("File", "report");
  await main.offers("out/季度-Report.txt");
  await desktop.press("Return");
  await main.sees("the figures");
  await main.click("Restore this version");
  await expect.poll(() => project.read("out/季度-Report.txt")).toBe("the figures\n");
});

test("everything since a change is undone at once", async ({ app: { main }, open }) => {
  const { project, approved } = await open({ "a.txt": "0\n" });
  for (const step of [1, 2, 3]) await (await approved(`Step ${step}.`, edit("a.txt", `${step - 1}`, `${step}`))).done();
  await project.show("History");
  await main.sees("ChatGPT · Please help");
  await main.click("Step 2.");
  await main.click("Undo this and all later…");
  await main.click("Undo");
  await expect.poll(() => project.read("a.txt")).toBe("1\n");
});

test("an undo that a model asks for is previewed in the dialog", async ({ app, open }) => {
  const { project, reply, approved } = await open({ "a.txt": "first\n" });
  await (await approved("A mistake.", edit("a.txt", "first", "second"))).done();
  const turn = await reply(call("undo_last"));
  const dialog = await app.dialog("asks to undo changes");
  await dialog.sees("A mistake.");
  await dialog.click("Undo");
  expect(await turn.statuses()).toEqual(["ok"]);
  expect(project.read("a.txt")).toBe("first\n");
});

test("Undo on a chat's card asks in the dialog, where a conflict needs force", async ({ app, client, open }) => {
  const { project, approved } = await open({ "a.txt": "first\n" });
  const turn = await approved("From a card.", edit("a.txt", "first", "second"));
  await turn.done();
  project.write("a.txt", "my own work\n");
  await client.json(`turns/${turn.id}/undo`, {});
  const dialog = await app.dialog("1 file has changed since");
  await dialog.click("Go ahead anyway");
  await dialog.click("Undo");
  await expect.poll(() => project.read("a.txt")).toBe("first\n");
});

test("the trash previews, restores without overwriting, and empties", async ({ app: { main }, open }) => {
  const files = { "笔记.txt": "keep me\r\n", "taken.txt": "deleted one\n", "junk.txt": "junk\n" };
  const { project, approved } = await open(files);
  await (await approved("Deleting.", ...Object.keys(files).map((path) => call("delete_file", { path })))).done();
  project.write("taken.txt", "new one\n");

  await project.show("History");
  await main.click("Trash");
  await main.click("笔记.txt");
  await main.sees("keep me");
  await main.click("Restore");
  await main.sees("2 items");
  expect(project.read("笔记.txt")).toBe("keep me\r\n");

  await main.click("taken.txt");
  await main.click("Restore");
  await main.sees("Something is already at that path");
  await main.click("Restore elsewhere…");
  await main.fill("New path", "old/taken.txt");
  await main.click("Restore");
  await main.sees("1 item,");
  expect(["taken.txt", "old/taken.txt"].map(project.read)).toEqual(["new one\n", "deleted one\n"]);

  await main.click("Empty the trash…");
  await main.click("Delete for good");
  await main.sees("The trash is empty");
  expect(project.read("junk.txt")).toBeUndefined();
});
