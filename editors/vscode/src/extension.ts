import { commands, l10n, ViewColumn, window, workspace } from "vscode";
import type { ExtensionContext, Terminal, WorkspaceFolder } from "vscode";
import { findBinary } from "./binary";

/** The agent of each folder, by the folder's path. */
const agents = new Map<string, Terminal>();

export function activate(context: ExtensionContext): void {
  context.subscriptions.push(commands.registerCommand("codedrop.start", start));
}

async function start(): Promise<void> {
  const folder = await chooseFolder();
  if (!folder) return;
  const running = agents.get(folder.uri.fsPath);
  if (running && running.exitStatus === undefined) return running.show();

  const setting = workspace.getConfiguration("codedrop").get<string>("path") || "codedrop";
  const binary = findBinary(setting);
  if (!binary) {
    const message = l10n.t('The program "{0}" was not found. Install it on the PATH, or set codedrop.path.', setting);
    if (await window.showErrorMessage(message, l10n.t("Open Settings"))) {
      await commands.executeCommand("workbench.action.openSettings", "codedrop.path");
    }
    return;
  }
  // The program is the terminal's own process, so no shell has to be given a quoted path.
  const terminal = window.createTerminal({
    name: "CodeDrop",
    shellPath: binary,
    shellArgs: [],
    cwd: folder.uri,
    location: { viewColumn: ViewColumn.Beside },
    isTransient: true,
  });
  agents.set(folder.uri.fsPath, terminal);
  terminal.show();
}

async function chooseFolder(): Promise<WorkspaceFolder | undefined> {
  const [first, second] = workspace.workspaceFolders ?? [];
  if (!first) void window.showErrorMessage(l10n.t("Open a folder first: CodeDrop works in a project folder."));
  if (!second) return first;
  const edited = window.activeTextEditor?.document.uri;
  return (edited && workspace.getWorkspaceFolder(edited)) ?? window.showWorkspaceFolderPick();
}
