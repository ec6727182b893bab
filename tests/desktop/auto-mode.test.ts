import { expect } from "vitest";
import { test } from "./rig/fixtures";
import { command, edit } from "./rig/replies";

test("in auto mode a task asks nothing and is undone at once, and leaving the sandbox asks", async ({ app, open }) => {
  const { main } = app;
  const { project, reply, request } = await open({ "a.txt": "0\n", "test.sh": "cat a.txt >> runs.txt; grep 3 a.txt" });
  await project.show("Permissions");
  await main.click("Auto");
  await main.sees("still code to review");
  for (const round of [1, 2, 3]) {
    const turn = await reply(edit("a.txt", `${round - 1}`, `${round}`), command("sh test.sh"));
    expect(await turn.statuses()).toEqual(["ok", round < 3 ? "error" : "ok"]);
  }
  await main.click("Activity");
  await expect.poll(main.text).toMatch(/sh test\.sh\s+Sandboxed\s+Done/);
  await main.click("Please help");
  await main.click("Undo task…");
  await main.click("Undo");
  await expect.poll(() => ["a.txt", "runs.txt"].map(project.read)).toEqual(["0\n", undefined]);

  await request("Go on");
  const outside = await reply(command("echo x > ../made", { outside_sandbox: true }));
  const dialog = await app.dialog("wants to run outside the sandbox");
  await dialog.sees("Not sandboxed");
  await dialog.click("Approve");
  expect(await outside.statuses()).toEqual(["ok"]);
  expect(project.read("../made")).toBe("x\n");
});
