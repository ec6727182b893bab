import { execFileSync } from "node:child_process";
import { chmodSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { isRunning } from "./rig/app";
import { test } from "./rig/fixtures";
import { Project } from "./rig/project";
import { call, command, edit, write } from "./rig/replies";
import { until } from "./rig/wait";

test("Activity shows each call, why it ran, and exactly what went to the chat", async ({ app: { main }, open }) => {
  const { project, reply } = await open({ "a.txt": "hello\n" });
  await project.show("Activity");
  const { message } = await (
    await reply(call("read_file", { path: "a.txt" }), call("read_file", { path: "b.txt" }))
  ).done();
  await expect.poll(main.text).toMatch(/a\.txt\s+Done[^]*b\.txt\s+Failed/);
  await main.click("read_file");
  await main.sees("Reading runs in every mode.");
  await main.click("Message to the chat");
  await expect
    .poll(() => main.evaluate(`return document.querySelector("[aria-label='Message to the chat']").textContent`))
    .toBe(message);
});

test("Activity pages through a long history", async ({ app: { main }, open }) => {
  const { project, reply } = await open();
  for (let number = 1; number <= 32; number++)
    await (await reply(`Reply ${number}.`, call("list_dir", { path: "." }))).done();
  await project.show("Activity");
  await main.sees("Reply 32.");
  await main.click("Please help");
  await main.click("Replies");
  await main.sees("Reply 3.");
  expect(await main.text()).not.toContain("Reply 2.");
  await main.click("Older");
  await expect.poll(async () => (await main.text()).match(/Reply \d+/g)).toEqual(["Reply 2", "Reply 1"]);
});

test("a turn past the age limit says that its text is gone", async ({ app, desktop, open }) => {
  const { project, reply } = await open({ "a.txt": "hello\n" });
  await (await reply("Long ago.", call("read_file", { path: "a.txt" }))).done();
  const age = "UPDATE turns SET state_json = json_set(state_json, '$.created_at', 0)";
  const runSql = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
  await desktop.run("python3", "-c", runSql, join(app.data, "codedrop.db"), age);
  await project.show("Activity");
  await app.main.click("Please help");
  await app.main.click("Replies");
  // The end of a turn prunes, unless this stamp says that it was just done.
  await until("the old turn to be pruned", async () => {
    rmSync(join(app.data, "pruned"), { force: true });
    await (await reply("Today.", call("list_dir", { path: "." }))).done();
    return (await app.main.text()).includes("past the age limit in Settings");
  });
  expect(await app.main.text()).toMatch(/read_file\s+Done/);
  expect(await app.main.text()).not.toContain("Long ago.");
});

test("a running command shows its output, and Stop ends it", async ({ app: { main }, open }) => {
  const { project, approved } = await open();
  const turn = await approved(
    "A slow one.",
    command("echo $$ > pid; echo count-$((40 + 2)); sleep 500", { timeout: 600 }),
  );
  await project.show("Activity");
  await main.sees("count-42");
  expect(isRunning(Number(project.read("pid")))).toBe(true);
  await expect.poll(main.text).toMatch(/run_command\s+echo.*\s+Running/);
  await main.click("Stop");
  expect((await turn.done()).message).toContain("count-42");
  await expect.poll(main.text).toMatch(/run_command\s+echo.*\s+Stopped/);
  await expect.poll(() => isRunning(Number(project.read("pid")))).toBe(false);
});

test("Always allow saves the rule that it shows, until that is removed", async ({ app, open }) => {
  const { project, reply } = await open();
  const first = await reply(command("touch stamp"));
  const dialog = await app.dialog("touch stamp");
  await dialog.click("Always allow…");
  await dialog.sees("saves a rule");
  const rule = await until("the rule", async () => /^Bash\(.*\)$/m.exec(await dialog.text())?.[0]);
  await dialog.click("For this project");
  await first.done();
  expect(await (await reply(command("touch stamp"))).statuses()).toEqual(["ok"]);

  await project.show("Permissions");
  await app.main.click(`Remove ${rule}`);
  await app.main.sees("No rules yet");
  const third = await reply(command("touch stamp"));
  await (await app.dialog("touch stamp")).click("Reject");
  expect(await third.statuses()).toEqual(["denied"]);
});

test("a rule added on the page holds and is explained, and a faulty one is refused", async ({
  app: { main },
  open,
}) => {
  const { project, reply } = await open({ "private/a.txt": "a\n" });
  await project.show("Permissions");
  await main.fill("New rule", "Read([unclosed)");
  await main.click("Add rule");
  await main.sees("That cannot be used as it is");
  await main.fill("New rule", "Raed(private)");
  await main.click("Add rule");
  await main.sees("names no tool. The nearest is `Read`");
  await main.fill("New rule", "Read(^private/)");
  await main.click("Add rule");
  await main.choose("What to try", "read");
  await main.fill("Command or path", "private/a.txt");
  await main.sees("The rule Read(^private/) (Saved for this project) denies");
  expect(await (await reply(call("read_file", { path: "private/a.txt" }))).statuses()).toEqual(["denied"]);
});

test("a project's own rules count once they have been shown and trusted", async ({ app: { main }, open }) => {
  const settings = JSON.stringify({ permissions: { allow: ["Bash(touch made)"] } });
  const { project, reply } = await open({ ".codedrop/settings.json": settings });
  await project.show("Permissions");
  await expect.poll(main.text).toMatch(/Bash\(touch made\)\s+permissions\.allow · \.codedrop\/settings\.json/);
  await main.sees("Needs trust");
  await main.click("Trust this project");
  await main.sees("You trust this project.");
  expect(await (await reply(command("touch made"))).statuses()).toEqual(["ok"]);
});

test("an unknown setting is named, and an older wildcard rule counts once it is confirmed", async ({ app, open }) => {
  const { project, reply } = await open({ ".codedrop/settings.json": '{"run": {"comandTimeout": 5}}' });
  // This is how release 0.1.0 saved a rule.
  const save = `INSERT INTO rules (project, conversation, verdict_json, rule)
    SELECT id, '', '"allow"', 'Bash(touch:*)' FROM projects WHERE root = ?`;
  const script = "import sqlite3, sys\nwith sqlite3.connect(sys.argv[1]) as db: db.execute(sys.argv[2], sys.argv[3:])";
  execFileSync("python3", ["-c", script, join(app.data, "codedrop.db"), save, project.root]);
  const asked = await reply(command("touch early"));
  await (await app.dialog("touch early")).click("Reject");
  expect(await asked.statuses()).toEqual(["denied"]);

  await project.show("Permissions");
  await app.main.sees("settings.json:1: `run.comandTimeout` is not a setting");
  await app.main.click("Confirm Bash(touch:*)");
  await expect.poll(app.main.text).not.toContain("until you confirm it");
  expect(await (await reply(command("touch later"))).statuses()).toEqual(["ok"]);
});

test("bypass is confirmed first, and shows in the window and the tray", async ({ app: { main }, desktop, open }) => {
  const { project, reply } = await open();
  await project.show("Permissions");
  await main.click("Bypass");
  await main.click("Turn on Bypass");
  await main.sees("Bypass mode is on");
  await expect.poll(desktop.tray.labels).toContain(`Bypass mode: ${project.name}`);
  expect(await (await reply(write("a.txt", "a\n"))).statuses()).toEqual(["ok"]);
  await main.click("Ask me again");
  await expect.poll(desktop.tray.labels).not.toContain(`Bypass mode: ${project.name}`);
});

test("Copy and paste carries a conversation, and doubts a stale clipboard", async ({ app, desktop, open }) => {
  const { main } = app;
  const { project } = await open({ "a.txt": "old\n" });
  await project.show("Copy and paste");
  await main.fill("What should the model do?", "把 old 改成 new");
  await main.click("Make the first message");
  await main.click("Copy message");
  await expect.poll(desktop.clipboard).toMatch(/edit_file[^]*把 old 改成 new/);

  await main.fill("Paste the model’s whole reply", await desktop.clipboard());
  await main.click("Run the reply");
  await main.sees("This is CodeDrop’s own message");

  await main.fill("Paste the model’s whole reply", edit("a.txt", "old", "new"));
  await main.click("Run the reply");
  await (await app.dialog("Pasted reply wants to change files")).click("Approve");
  await main.sees("[Tool Result]");
  await main.click("Copy message");
  await expect.poll(desktop.clipboard).toMatch(/^\[Tool Result\]/);
  expect(project.read("a.txt")).toBe("new\n");

  await main.fill("Paste the model’s whole reply", edit("a.txt", "old", "new"));
  await main.click("Run the reply");
  await main.sees("This is the reply that just ran.");

  await main.click("Activity");
  await main.click("Copy and paste");
  await main.fill("A further request", "Now the tests");
  await main.click("Make the message");
  await main.sees("To the chat: your request");
  await main.click("Copy message");
  await expect.poll(desktop.clipboard).toContain("Now the tests");
});

test("the chosen editor gets the project's path as one argument", async ({ app, desktop }) => {
  const tools = new Project(app, "tools", { "my editor": `#!/bin/sh\nprintf '%s|' "$@" > "$0.args"\n` });
  const project = await new Project(app, "a $b; 项目").add();
  chmodSync(join(tools.root, "my editor"), 0o755);
  for (const [editor, outcome] of [
    ["no-such-editor", () => app.main.sees("No program named no-such-editor was found")],
    [join(tools.root, "my editor"), () => expect.poll(() => tools.read("my editor.args")).toBe(`${project.root}|`)],
  ] as const) {
    await app.main.click("Settings");
    await desktop.activate("CodeDrop");
    await app.main.fill("Editor", editor);
    await project.show("Activity");
    await app.main.click("Open in the editor");
    await outcome();
  }
});

test("a project whose folder is gone says so, and can be removed", async ({ app: { main }, client, open }) => {
  const { project } = await open();
  await project.show("Activity");
  renameSync(project.root, `${project.root}-moved`);
  await main.evaluate(`dispatchEvent(new Event("focus"))`);
  await main.sees("The project’s folder is gone");
  await main.click("Remove this project");
  await main.click("Remove");
  await expect
    .poll(async () => (await client.json("projects")).projects.map(({ name }: { name: string }) => name))
    .not.toContain(project.name);
});
