import { expect } from "vitest";
import { dialogTitle, type App } from "./rig/app";
import { test } from "./rig/fixtures";
import { command, edit, numbered, write } from "./rig/replies";
import { untickMineInUndo } from "./rig/undo";

const thirtyLines = numbered(30);
const twoHunks = [edit("a.txt", "line 2\n", "second\n"), edit("a.txt", "line 28\n", "near the end\n")];
const note = "第一处不要改: it is right as it is";

async function declineFirstHunk(app: App) {
  const dialog = await app.dialog("Hunk 2 of 2");
  await dialog.click("a.txt: Hunk 1 of 2");
  await dialog.fill("Note to the model", note);
  return dialog;
}

async function pressEscape({ desktop }: App) {
  await desktop.activate(dialogTitle);
  await desktop.press("Escape");
  await expect.poll(desktop.shownTitles).toEqual(["CodeDrop"]);
}

test("a note beside Approve ticked reaches the model", async ({ app, open }) => {
  const turn = await (await open({ "a.txt": thirtyLines })).reply(...twoHunks);
  await (await declineFirstHunk(app)).click("Approve ticked");
  expect((await turn.done()).message).toContain(note);
});

test("ticks and a note last through Escape and the tray", async ({ app, desktop, open }) => {
  const { project, reply } = await open({ "a.txt": thirtyLines });
  const turn = await reply(...twoHunks, write("b.txt", "b\n"), command("touch one"), command("touch two"));
  const first = await declineFirstHunk(app);
  await first.click("b.txt");
  await first.click("touch two");
  await pressEscape(app);

  await desktop.tray.click(`ChatGPT asks in ${project.name}`);
  await (await app.dialog("Hunk 2 of 2")).offers("Approve");
  await desktop.activate(dialogTitle);
  await desktop.press("ctrl+Return");
  const { message } = await turn.done();
  expect(["a.txt", "b.txt", "one", "two"].map(project.read)).toEqual([
    thirtyLines.replace("line 28", "near the end"),
    undefined,
    undefined,
    "",
  ]);
  expect(message).toContain(note);
});

test("ticks last while another question is looked at", async ({ app, open }) => {
  const { project, reply } = await open({ "a.txt": thirtyLines });
  const turn = await reply(...twoHunks);
  const dialog = await declineFirstHunk(app);
  await (await open()).reply("The other one.", write("b.txt", "b\n"));
  await dialog.click("Next question");
  await dialog.sees("The other one.");
  await dialog.click("Previous question");
  await dialog.sees("Hunk 2 of 2");
  await dialog.click("Approve");
  await turn.done();
  expect(project.read("a.txt")).toBe(thirtyLines.replace("line 28", "near the end"));
});

test("ticks last through a revision in which the step does not fit", async ({ app, open }) => {
  const { project, reply } = await open({ "a.txt": thirtyLines });
  const turn = await reply(...twoHunks);
  const dialog = await declineFirstHunk(app);
  project.write("a.txt", "another branch\n");
  await dialog.sees("no longer fits");
  const saved = `a new first line\n${thirtyLines}`;
  project.write("a.txt", saved);
  await dialog.sees("a new first line");
  await dialog.click("Approve");
  await turn.done();
  expect(project.read("a.txt")).toBe(saved.replace("line 28", "near the end"));
});

test("a file that is unticked in an undo's preview stays so when the preview changes", async ({ app, open }) => {
  const { main } = app;
  const project = await untickMineInUndo(main, open);
  project.write("mine.txt", "saved again\n");
  await main.evaluate(`dispatchEvent(new Event("focus"))`);
  await main.sees("saved again");
  expect(await main.isTicked("mine.txt")).toBe(false);
  await main.click("Undo");
  await main.sees("Undone.");
  expect(["a.txt", "mine.txt"].map(project.read)).toEqual(["a\n", "saved again\n"]);
});

test("ticks and a note last through a restart, and a save in between", async ({ app, open }) => {
  const { project, reply } = await open({ "a.txt": thirtyLines });
  const turn = await reply(...twoHunks);
  await declineFirstHunk(app);
  await pressEscape(app);
  await app.stop();
  const saved = `a new first line\n${thirtyLines}`;
  project.write("a.txt", saved);

  await app.start();
  await (await app.dialog("a new first line")).click("Approve");
  const { message } = await turn.done();
  expect(project.read("a.txt")).toBe(saved.replace("line 28", "near the end"));
  expect(message).toContain(note);
});
