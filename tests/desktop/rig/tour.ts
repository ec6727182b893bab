import { writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import en from "../../../ui/src/i18n/en.json";
import zhCN from "../../../ui/src/i18n/zh-CN.json";
import type { App } from "./app";
import { Client } from "./client";
import { occupyPort } from "./ports";
import { Project } from "./project";
import { call, command, edit, write } from "./replies";
import { longPath, mend, shop, tidy } from "./shop";
import { tourConnector } from "./tour-connector";
import { tourTask } from "./tour-task";
import { until } from "./wait";
import type { Window } from "./window";

const everything = resolve(import.meta.dirname, "../../peers/node_modules/.bin/mcp-server-everything");

export type Look = (name: string, window: Window) => Promise<void>;

/** Visits every screen, in a state that shows what it can. */
export async function tour(app: App, chinese: boolean, look: Look): Promise<void> {
  const { main } = app;
  /** A message, up to its first blank. */
  const t = (key: keyof typeof en) =>
    String((chinese ? zhCN : en)[key])
      .replace(/\{.*/s, "")
      .trim();
  const press = (key: keyof typeof en) => main.click(t(key));
  async function go(name: string) {
    if (await main.canClick(t("nav.menu"))) await press("nav.menu");
    await main.click(name);
  }
  async function stop(name: string, text: string, window = main) {
    await window.sees(text);
    await look(name, window);
  }
  /** For what lies below the fold: finding a button scrolls to it. */
  async function reveal(name: string, button: string) {
    await main.offers(button);
    await look(name, main);
  }
  async function ask(name: string, text: string, button: string) {
    const dialog = await app.dialog(text);
    await dialog.offers(button);
    await look(name, dialog);
    return dialog;
  }

  await stop("welcome", t("welcome.title"));
  await go(t("nav.connections"));
  await stop("connections-empty", t("browsers.none"));
  const client = await new Client(app).pair(t("pair.connect"), (code) => ask("approval-pair", code, t("pair.connect")));
  await stop("connections", "Chrome on Linux");
  const { version } = client;
  client.version = "0.0.9";
  await client.fetch("projects");
  await stop("connections-outdated", t("browsers.fit.too_old"));
  await go(t("nav.doctor"));
  await stop("doctor", "0.0.9");
  await reveal("doctor-logs", t("doctor.reveal"));
  client.version = version;
  await go(t("nav.settings"));
  await stop("settings", t("settings.storage"));
  await main.fill(t("model.base_url"), "localhost");
  await main.fill(t("model.key"), "sk-for-this-test");
  await press("model.save");
  await main.sees(t("error.invalid"));
  await reveal("settings-model", t("model.save"));

  const settings = JSON.stringify({
    permissions: { allow: ["Bash(npm run:*)"], deny: ["Read(./secrets/**)"] },
    run: { comandTimeout: 60 },
  });
  const name = chinese ? "客户关系管理系统二〇二六年第三季度重构专用工作目录（请勿删除）" : "shop";
  const project = await new Project(app, name, { ...shop, [longPath]: "# 方案\n\n先结算，再开发票。\n" }).add();
  await go(name);
  await stop("activity-empty", t("activity.empty"));
  const request = chinese ? "购物车的测试失败了，请修复" : "The cart test fails. Please mend it.";
  const chat = await client.chat(project, request);
  await press("tab.history");
  await stop("history-empty", t("backups.empty"));
  await press("history.trash");
  await stop("trash-empty", t("trash.empty"));
  await press("tab.activity");

  await (await chat.reply("Let me read the cart first.", call("read_file", { path: "src/cart.js" }))).done();
  let turn = await chat.reply(...mend);
  const dialog = await ask("approval", mend[0], t("approval.approve"));
  await stop("activity-waiting", t("turn.waiting"));
  await dialog.click(t("diff.split"));
  await dialog.click("CHANGELOG.md");
  await stop("approval-split", t("approval.approve_ticked"), dialog);
  await dialog.click("CHANGELOG.md");
  await dialog.click("node --test");
  await dialog.click(t("diff.unified"));
  await dialog.click(t("diff.find"));
  await dialog.fill(t("diff.find"), "quantity");
  await dialog.evaluate(`document.querySelector(".cell.add").click()`);
  await dialog.click(t("comment.add"));
  await dialog.fill(t("comment.on"), chinese ? "请也更新文档" : "Please mention the rounding too.");
  await stop("approval-reading", t("editor.here"), dialog);
  await dialog.click(t("diff.stop_finding"));
  await dialog.click(t("comment.remove"));
  await dialog.click(t("keys.title"));
  await stop("approval-keys", t("keys.edit"), dialog);
  await dialog.click(t("app.dismiss"));
  await dialog.click(t("editor.open_command"));
  await until("the editor", () => dialog.evaluate(`return Boolean(document.querySelector(".cm-content"))`));
  await look("approval-edit-command", dialog);
  await dialog.click(t("editor.discard"));
  await dialog.click(`${t("editor.open")} src/cart.js`);
  await stop("approval-edit", "#items.delete", dialog);
  await dialog.click(t("editor.discard"));
  await dialog.click(t("always.open"));
  await stop("approval-always", t("always.where"), dialog);
  await dialog.click(t("app.cancel"));
  await dialog.click(t("approval.approve"));
  await turn.done();

  turn = await chat.reply(...tidy);
  await (await ask("approval-mixed", tidy[0], t("approval.approve"))).click(t("approval.approve"));
  await turn.done();
  turn = await chat.reply(
    "I will start the server.",
    command("echo Listening on port 3000\nsleep 500", { background: true }),
  );
  await (await ask("approval-command", "sleep 500", t("approval.approve"))).click(t("approval.approve"));
  await turn.done();
  await stop("activity", t("job.stop"));
  await press("job.stop");
  turn = await chat.reply(call("start_preview", { path: dirname(longPath) }));
  await (await ask("approval-preview", "start_preview", t("approval.approve"))).click(t("approval.approve"));
  await turn.done();
  await reveal("preview", t("preview.open"));
  await press("preview.stop");

  await (await chat.reply(call("enter_plan_mode"))).done();
  turn = await chat.reply(
    call("exit_plan_mode", { plan: "# Add discounts\n\n1. Add `src/discount.js`.\n2. Apply it **before** the tax." }),
  );
  await (await ask("approval-plan", "Add discounts", t("plan.approve"))).click(t("plan.approve"));
  await turn.done();
  turn = await chat.reply(call("undo_last"));
  await (await ask("approval-undo", tidy[0], t("rewind.undo"))).click(t("approval.reject"));
  await turn.done();

  turn = await chat.reply("I need the settings.", call("read_file", { path: ".env" }));
  await (await ask("approval-read", t("approval.reads"), t("approval.approve"))).click(t("approval.reject"));
  await turn.done();
  turn = await chat.reply(command("git status"));
  const untrusted = await app.dialog("git status");
  await untrusted.click(t("trust.open"));
  await stop("approval-trust", t("trust.caution"), untrusted);
  await untrusted.click(t("app.cancel"));
  await untrusted.click(t("approval.reject"));
  await turn.done();
  turn = await chat.reply("A shorter name.", edit("src/rates.js", "rateFor", "rate"));
  await app.dialog("A shorter name.");
  project.write("src/rates.js", "// Rewritten meanwhile.\n");
  await (await ask("approval-problem", t("approval.problem"), t("approval.tell"))).click(t("approval.tell"));
  await turn.done();

  turn = await chat.reply("A slip.", edit("test/cart.test.js", "new Cart();", "new Cart(;"));
  await (await ask("approval-syntax", "A slip.", t("approval.approve"))).click(t("approval.reject"));
  await turn.done();

  project.write("package.json", JSON.stringify({ type: "module", scripts: { test: "node --version" } }));
  await press("tab.permissions");
  await reveal("permissions-check", t("check.accept"));
  await press("tab.activity");
  await stop("activity-offer", t("check.accept"));
  await press("check.accept");
  await until("the check to be saved", async () => !(await main.canClick(t("check.accept"))));
  const summary =
    "**Prices are in cents.** See `NOTES.md`:\n\n- the [cart](https://shop.invalid/) rounds once\n- the rates do not";
  await chat.request("Write down the unit of the prices");
  turn = await chat.reply("Notes.", write("NOTES.md", "Prices are in cents.\n"), call("finish", { summary }));
  await (await app.dialog("Notes.")).click(t("approval.approve"));
  await stop("activity-finished", t("turn.finished"));

  await tourTask(main, project, request, t, stop);

  await press("tab.history");
  await main.click(mend[0]);
  await stop("history", "CRLF");
  project.write("src/cart.js", `// Mine.\n${project.read("src/cart.js")}`);
  await press("backups.undo");
  await stop("history-conflict", t("rewind.force"));
  await press("app.cancel");
  await press("history.backups");
  await stop("history-backups", "CHANGELOG.md");
  await main.click("src/cart.js");
  await stop("history-versions", t("versions.direction"));
  await press("app.cancel");

  await press("history.trash");
  await stop("trash", t("diff.unified"));
  await press("trash.elsewhere");
  await stop("trash-elsewhere", t("trash.target"));
  await press("app.cancel");

  await press("tab.paste");
  await stop("paste-start", t("paste.hint"));
  await main.fill(t("paste.request"), "Add discounts to Cart.total");
  await stop("paste-quoted", "src/cart.js");
  await press("paste.start");
  await main.fill(t("paste.next_request"), "And round the total to whole cents");
  await press("paste.follow_up");
  await main.sees(t("paste.out.request"));
  await main.fill(t("paste.reply"), call("list_dir", { path: "src" }));
  await press("paste.run");
  await main.offers(t("paste.withdraw"));
  await stop("paste", "[Tool Result]");

  const mcpServers = { everything: { command: everything }, broken: { command: longPath } };
  writeFileSync(join(app.data, "mcp.json"), JSON.stringify({ mcpServers }));
  project.write(".mcp.json", JSON.stringify({ mcpServers: { tracker: { command: "tracker" } } }));
  await go(t("nav.connections"));
  for (const state of ["running", "failed"] as const) {
    await press("mcp.start");
    await main.sees(t(`mcp.state.${state}`));
  }
  await stop("connections-mcp", t("mcp.untrusted"));
  await reveal("connections-snippet", t("mcp.copy"));
  await go(t("nav.connector"));
  await tourConnector(app, t, stop);
  await go(name);

  project.write(".codedrop/settings.json", settings);
  await press("tab.permissions");
  await main.fill(t("trial.input"), "npm run build");
  await stop("permissions", t("rules.inactive"));
  await press("mode.auto");
  await stop("permissions-auto", t("mode.auto_about"));
  await chat.request("Start the server");
  turn = await chat.reply("A server.", command("node --version"), command("npm start", { outside_sandbox: true }));
  await (await ask("approval-outside", t("sandbox.warning"), t("approval.approve"))).click(t("approval.reject"));
  await turn.done();
  await press("tab.activity");
  await stop("activity-auto", t("sandbox.inside"));
  await press("tab.permissions");
  await press("mode.bypass");
  await stop("permissions-confirm", t("mode.bypass_warning"));
  await press("mode.bypass_verb");
  await stop("permissions-bypass", t("project.bypass"));
  project.write(".codedrop/settings.json", `{\n  "permissions": { "deny": [ }\n}`);
  await press("tab.activity");
  await press("tab.permissions");
  await stop("permissions-mistake", t("error.bad_settings"));

  await go(t("nav.welcome"));
  await stop("welcome-done", t("welcome.ready"));
  await go(t("nav.add"));
  await app.desktop.pickFolder(t("shell.pick_folder"), new Project(app, "notes", { "a.md": "" }).root, "Return");
  await stop("trust-offer", t("trust.offer"));
  await press("app.dismiss");
  await press("welcome.try");
  await (await ask("approval-sample", t("approval.sample"), t("approval.approve"))).click(t("approval.reject"));
  await app.desktop.tray.click(t("tray.on"));
  const squatter = await until("the port to close", () => occupyPort(app.port));
  await app.desktop.tray.click(t("bridge.off"));
  await stop("port-taken", t("error.port_taken")).finally(() => squatter.close());
}
