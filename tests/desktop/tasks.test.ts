import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { test } from "./rig/fixtures";
import { call, edit, numbered, write } from "./rig/replies";
import { until } from "./rig/wait";

const thirtyLines = numbered(30);

test("a task's notification opens its page, where it is committed and a hunk is undone", async ({
  app: { main },
  desktop,
  open,
}) => {
  const manifest = JSON.stringify({ scripts: { test: "node --version" } });
  const { project, approved, request } = await open({
    "a.txt": thirtyLines,
    "mine.txt": "1\n",
    "package.json": manifest,
  });
  const git = (...words: string[]) => execFileSync("git", words, { cwd: project.root, encoding: "utf8" });
  for (const line of [
    "init -q",
    "config user.name Test",
    "config user.email test@example.com",
    "add .",
    "commit -qm 1",
  ])
    git(...line.split(" "));
  project.write("mine.txt", "2\n");
  git("add", "mine.txt");
  await (await approved("An earlier task.", write("earlier.txt", "x\n"))).done();
  await request("Rename <b>two</b> lines");
  const edits = [edit("a.txt", "line 2\n", "second\n"), edit("a.txt", "line 28\n", "near the end\n")];
  await approved(
    "Both.",
    ...edits,
    write("文档/b.txt", "b\n"),
    call("run_tests"),
    call("finish", { summary: "Done." }),
  );

  const outcome = "2 files, +3 −2, checks pass";
  // The app learns its notification's id a moment after the desktop has it, and knows no click until then.
  await until("the task's page", async () => {
    await desktop.tray.clickNotification(`ChatGPT finished in ${project.name}`, outcome);
    return (await main.text()).includes("All tasks");
  });
  await expect
    .poll(main.text)
    .toMatch(/All tasks\s+Rename <b>two<\/b> lines\s+Done\.\s+2 files.*\s+ChatGPT · 1 message/);
  await main.sees("near the end");
  await main.click("Commands and checks");
  await expect.poll(main.text).toMatch(/run_tests\s+Done/);

  await main.click("Changes");
  await main.click("Undo hunk 2 of a.txt");
  await main.click("Undo");
  await main.sees("2 files, +2 −1");
  expect(project.read("a.txt")).toBe(thirtyLines.replace("line 2\n", "second\n"));

  await main.click("Commit…");
  await main.fill("Commit message", "改名\n\nOne line.");
  await main.click("Commit");
  await main.sees("Committed");
  expect(git("-c", "core.quotePath=false", "show", "--name-only", "--format=%B")).toBe(
    "改名\n\nOne line.\n\n\na.txt\n文档/b.txt\n",
  );
  expect(git("status", "--short")).toBe("M  mine.txt\n?? earlier.txt\n");

  await main.click("All tasks");
  await expect.poll(main.text).toMatch(/Rename <b>[^]*Please help\s+1 file, \+1 −0/);
  await main.fill("Search requests", "EARLIER");
  await expect.poll(main.text).not.toContain("Rename <b>");
  await main.sees("Please help");
  await main.fill("Search requests", "earlier 文档");
  await main.sees("No task has all of these words");
});

test("undoing a task keeps other work, asks about an overlap, and can be put back", async ({
  app: { main },
  client,
  open,
}) => {
  const { project, approved } = await open({ "a.txt": thirtyLines });
  const edits = [2, 15, 28].map((number) => edit("a.txt", `line ${number}\n`, `task ${number}\n`));
  await (await approved("Three lines.", ...edits)).done();
  const other = await client.chat(project, "Another wish", "DeepSeek");
  await (await other.approved("Beside it.", edit("a.txt", "line 3\n", "other 3\n"))).done();
  const before = project.bytes("a.txt").toString().replace("task 15", "mine 15").replace("task 28", "mine 28");
  project.write("a.txt", before);

  await project.show("History");
  await main.click("Three lines.");
  await main.click("Open its task");
  await main.click("Undo task…");
  await main.sees("overlaps the task in 2 places");
  await expect.poll(main.text).toMatch(/Keep the other work[^]*mine 15[^]*Go back to before the task[^]*line 15/);
  const choose = (index: number) =>
    main.evaluate(`document.querySelectorAll("dialog [type=radio]")[arguments[0]].click()`, index);
  await choose(0);
  expect(await main.canClick("Undo")).toBe(false);
  await choose(3);
  await main.click("Other work");
  await expect.poll(main.text).toMatch(/By DeepSeek, for “Another wish”[^]*other 3[^]*By you[^]*mine 15/);
  await main.click("Undo");
  await main.sees("This task is undone");
  expect(project.read("a.txt")).toBe(thirtyLines.replace("line 3\n", "other 3\n").replace("line 15", "mine 15"));

  await main.click("Put back…");
  await main.click("Redo");
  await main.sees("1 file, +3 −3");
  expect(project.read("a.txt")).toBe(before);
});
