import { expect } from "vitest";
import { dialogTitle, type App } from "./rig/app";
import { test } from "./rig/fixtures";
import { call, command, edit, numbered, write } from "./rig/replies";
import type { Window } from "./rig/window";

const focusedName = (dialog: Window) => () => dialog.evaluate("return document.activeElement.ariaLabel");

/** Gives the dialog the keyboard, once it shows `text` and can be answered. */
async function turnTo(app: App, text: string, button = "Approve") {
  const dialog = await app.dialog(text);
  await dialog.offers(button);
  await app.desktop.activate(dialogTitle);
  return dialog;
}

test("a proposal is edited and commented on by keyboard, and what is then shown lands", async ({
  app,
  desktop,
  open,
}) => {
  const comment = "2f2f20d5e2cac7d2bbb8f6d6d0cec4b5c4d7a2cacda3acd3c3c0b4b2e2cad4b1e0c2eb0d0a";
  const gbk = (text: string) =>
    Buffer.concat([Buffer.from(comment, "hex"), Buffer.from(text.replaceAll("\n", "\r\n"))]);
  const lines = numbered(30);
  const { project, reply } = await open({ "a.c": gbk(lines) });
  const turn = await reply(
    edit("a.c", "line 2\n", "secnd\n"),
    edit("a.c", "line 28\n", "unwanted\n"),
    command("touch wrong"),
  );
  let dialog = await turnTo(app, "secnd");
  await dialog.click("a.c: Hunk 2 of 2");
  await desktop.press("n", "n", "e");
  await expect.poll(focusedName(dialog)).toBe("The new text of a.c");
  // Its own styles pass the content security policy.
  expect(await dialog.evaluate(`return getComputedStyle(document.querySelector(".cm-scroller")).display`)).toBe("flex");
  expect(await dialog.canClick("Approve")).toBe(false);
  await desktop.press("BackSpace", "BackSpace", "o", "n", "d");
  await dialog.sees("second");
  await dialog.evaluate(`document.execCommand("insertText", false, "😀")`);
  await dialog.sees("second😀");
  await desktop.press("ctrl+Return");
  await dialog.sees("GBK, which cannot hold 😀");

  await desktop.press("Escape");
  await expect.poll(desktop.shownTitles).toEqual(["CodeDrop"]);
  const saved = lines.replace("line 15", "saved meanwhile");
  await app.main.click("1 waiting for you");
  dialog = await turnTo(app, "second😀", "Done");
  await expect.poll(focusedName(dialog)).toBe("The new text of a.c");
  await desktop.press("BackSpace", "ctrl+Return");
  await dialog.sees("Edited by you");
  expect([await dialog.isTicked("a.c: Hunk 1"), await dialog.isTicked("a.c: Hunk 2")]).toEqual([true, false]);

  await desktop.press("j", "j", "n", "n", "c");
  await expect.poll(focusedName(dialog)).toBe("Comment on a.c, line 3");
  await desktop.type("Check the spelling");
  await desktop.press("Escape");
  await expect.poll(focusedName(dialog)).toBe(null);
  project.write("a.c", gbk(saved));
  await dialog.sees("The diff is new");
  await dialog.click("Edit the command");
  await expect.poll(focusedName(dialog)).toBe("The command");
  await desktop.press("ctrl+a");
  await desktop.type("touch right");
  await desktop.press("ctrl+Return");
  await dialog.offers("Back to the model’s command");
  await dialog.click("touch right");
  await dialog.click("Approve ticked");

  const { message } = await turn.done();
  expect(project.bytes("a.c")).toEqual(gbk(saved.replace("line 2\n", "second\n")));
  expect(["wrong", "right"].map(project.read)).toEqual([undefined, ""]);
  for (const told of ["-secnd\n+second", "On a.c, new line 3: Check the spelling", "edited your command"])
    expect(message).toContain(told);
});

test("the user is asked less: a wider rule, trust, and edits accepted for the task", async ({ app, desktop, open }) => {
  const { project, reply } = await open({ "package.json": `{ "scripts": { "test": "echo" } }` });
  let turn = await reply(write("src/a.txt", "a\n"), command("npm test -- one"));
  let dialog = await turnTo(app, "npm test");
  expect(await dialog.canClick("Trust…")).toBe(false);
  await dialog.click("Always allow…");
  await dialog.click("“npm test” with any arguments");
  await dialog.sees("Bash(npm test( .*)?)\nEdit(src/a\\.txt)");
  await dialog.click("For this task");
  await turn.done();
  expect(await (await reply(command("npm test -- two"))).statuses()).toEqual(["ok"]);

  turn = await reply(command("git status"));
  dialog = await turnTo(app, "git status");
  await dialog.click("Trust…");
  await dialog.click("Trust and approve");
  await turn.done();
  await (await reply(command("git log"))).done();

  turn = await reply("Another file.", write("src/b.txt", "b\n"));
  await turnTo(app, "Another file.", "Accept edits for this task");
  await desktop.press("ctrl+shift+Return");
  await turn.done();
  await (await reply(write("c.txt", "c\n"))).done();
  expect(["src/b.txt", "c.txt"].map(project.read)).toEqual(["b\n", "c\n"]);
});

test("a large diff can be read, and the window keeps its size", async ({ app, desktop, open }) => {
  const body = (name: string) => `def ${name}():\n${numbered(60, (number) => `    step(${number})`)}`;
  const paths = Array.from({ length: 30 }, (_, index) => `packages/adapters/runtime/p${index + 10}/src/index.py`);
  const minified = (middle: string) => `${"var a=1;".repeat(2000)}${middle}${"var b=2;".repeat(2000)}\n`;
  const { reply } = await open({
    ...Object.fromEntries(paths.map((path, index) => [path, body(`job${index}`)])),
    "a.min.js": minified("before();"),
    "b.py": "if a:\n    one()\ntwo()\n",
  });
  const turn = await reply(
    edit("a.min.js", "before", "after"),
    edit("b.py", "two()", "    two()"),
    ...paths.map((path, index) => edit(path, "step(30)", `leap(${index})`)),
  );
  const dialog = await turnTo(app, "after();");
  for (const shown of ["15,940 unchanged characters", "def job0()", "…/adapters/runtime/p11/src"])
    await dialog.sees(shown);
  const topFile = () => dialog.evaluate(`return document.querySelector(".tools .place").innerText`);

  await dialog.click("Ignore whitespace");
  await dialog.sees("It is still part of the change.");
  await dialog.click("Ignore whitespace");
  await dialog.click("Viewed: a.min.js");
  await dialog.sees("1 viewed");
  expect(await dialog.text()).not.toContain("after();");

  await dialog.click("Collapse all");
  await desktop.press("ctrl+f");
  await expect.poll(focusedName(dialog)).toBe("Find in the diff");
  await desktop.type("LEAP(20)");
  await expect
    .poll(() =>
      dialog.evaluate(`return [...document.querySelectorAll(".current")].map((each) => each.textContent).join("")`),
    )
    .toBe("leap(20)");
  await desktop.press("Escape", "m");
  await dialog.sees("step(20)");

  await dialog.click("Collapse all");
  await dialog.click("Expand all");
  await dialog.evaluate(`document.querySelector("ul [title*='/p25/']").click()`);
  await expect.poll(topFile).toContain("p25");
  await dialog.evaluate(`document.querySelector(".lines").dispatchEvent(new Event("wheel"))`);
  await dialog.click("Side by side");
  await expect
    .poll(() => dialog.evaluate(`return document.querySelectorAll(".remove + .add").length`))
    .toBeGreaterThan(0);
  await expect.poll(topFile).toContain("p25");
  await dialog.click("Unified");

  await dialog.click("All files");
  expect([await dialog.isTicked("b.py"), await dialog.canClick("Approve")]).toEqual([false, false]);
  await dialog.click("All files");
  await desktop.run("xdotool", "windowsize", "--sync", await desktop.window(dialogTitle), "900", "610");
  await expect.poll(() => dialog.evaluate("return innerWidth")).toBe(900);
  await dialog.click("Reject");
  await turn.done();
  await expect.poll(desktop.shownTitles).toEqual(["CodeDrop"]);

  await (await reply(call("enter_plan_mode"))).done();
  const plan = "# Steps\n\n1. **Add** `a.py`\n\n![x](http://127.0.0.1:1/x.png) [docs](http://127.0.0.1:1/) <b>raw</b>";
  await reply(call("exit_plan_mode", { plan }));
  const next = await turnTo(app, "docs (http://127.0.0.1:1/) <b>raw</b>");
  expect(await next.evaluate("return [innerWidth, innerHeight]")).toEqual([900, 610]);
  const tags = `return [...document.querySelectorAll(".markdown :not(span, p)")].map((each) => each.localName)`;
  expect(await next.evaluate(tags)).toEqual(["h2", "ol", "li", "strong", "code"]);
});
