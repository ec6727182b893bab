import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { compileFunction } from "node:vm";
import binary from "../dist/binary.js";

/** Loads the extension against a stand-in for the editor's API, and runs its command twice. */
async function start(folders, path) {
  const errors = [];
  const terminals = [];
  const handlers = new Map();
  const vscode = {
    ViewColumn: { Beside: -2 },
    l10n: { t: (text, value) => text.replace("{0}", value) },
    commands: { registerCommand: handlers.set.bind(handlers) },
    workspace: {
      workspaceFolders: folders.map((fsPath) => ({ uri: { fsPath } })),
      getConfiguration: () => ({ get: () => path }),
    },
    window: {
      showErrorMessage: (text) => void errors.push(text),
      createTerminal: (options) => (terminals.push(options), { show() {} }),
    },
  };
  const extension = {};
  const load = compileFunction(readFileSync(new URL("../dist/extension.js", import.meta.url), "utf8"), [
    "exports",
    "require",
  ]);
  load(extension, (name) => (name === "vscode" ? vscode : binary));
  extension.activate({ subscriptions: [] });
  await handlers.get("codedrop.start")();
  await handlers.get("codedrop.start")();
  return { errors, terminals };
}

test("one agent starts beside the editor, in the workspace folder", async () => {
  const { terminals } = await start(["/project"], `"${process.execPath}"`);
  const place = { cwd: { fsPath: "/project" }, location: { viewColumn: -2 } };
  assert.deepEqual(terminals, [
    { name: "CodeDrop", shellPath: process.execPath, shellArgs: [], ...place, isTransient: true },
  ]);
});

test("a missing program or folder is named", async () => {
  assert.match((await start(["/project"], "no-such-codedrop")).errors.join(), /"no-such-codedrop" was not found/);
  assert.match((await start([], process.execPath)).errors.join(), /Open a folder first/);
});

test("a bare name is looked for on the PATH", () => {
  assert.match(binary.findBinary("node"), /node(\.exe)?$/);
});
