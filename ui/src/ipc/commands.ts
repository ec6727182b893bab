import { invoke } from "@tauri-apps/api/core";
import type * as view from "../generated/engine";

export type { AppStatus as Status, BridgePosition } from "../generated/engine";

export type Program = "editor" | "files" | "terminal";

type In<More = unknown> = { project: string } & More;
type Id = { id: string };
type Page = { before: number | null; limit: number };

const command =
  <Args extends Record<string, unknown> | undefined = undefined, Out = null>(name: string) =>
  (...[args]: Args extends undefined ? [] : [Args]) =>
    invoke<Out>(name, args);

/** The commands of `src-tauri/src/ipc`. Each rejects with a `Failure`. */
export const ipc = {
  status: command<undefined, view.AppStatus>("status"),
  setBridge: command<{ on: boolean }>("set_bridge"),
  preferences: command<undefined, view.Preferences>("preferences"),
  setPreferences: command<{ preferences: view.Preferences }>("set_preferences"),
  startsAtLogin: command<undefined, boolean>("starts_at_login"),
  setStartAtLogin: command<{ on: boolean }>("set_start_at_login"),
  checkup: command<undefined, view.Checkup>("checkup"),
  clients: command<undefined, view.Client[]>("clients"),
  revokeClient: command<Id>("revoke_client"),
  reveal: command<{ folder: "extension" | "data" | "logs" }>("reveal"),
  quit: command("quit"),

  approvals: command<undefined, view.ApprovalHead[]>("approvals"),
  approval: command<Id, view.Approval>("approval"),
  answer: command<Id & { revision: number; answer: view.Answer }>("answer"),
  showApproval: command<Id>("show_approval"),
  wantedApproval: command<undefined, string | null>("wanted_approval"),
  postpone: command("postpone"),

  activity: command<In<Page>, view.Activity[]>("activity"),
  jobs: command<In, view.Job[]>("jobs"),
  stopJob: command<Id>("stop_job"),
  cancelTurn: command<Id, view.Turn>("cancel_turn"),
  conversation: command<Id, view.ConversationInfo>("conversation"),
  startConversation: command<{ start: view.NewConversation }, view.Opening>("start_conversation"),
  submit: command<{ conversation: string; reply: view.Reply }, view.Turn>("submit"),
  turns: command<{ conversation: string }, view.Turn[]>("turns"),
  followUp: command<{ conversation: string; request: string }, string>("follow_up"),
  reminder: command<{ conversation: string }, string>("reminder"),

  changes: command<In<Page>, view.ChangeSummary[]>("changes"),
  change: command<In<{ id: number }>, view.ChangeDetail>("change"),
  previewRewind: command<In<{ rewind: view.Rewind }>, view.RewindPreview>("preview_rewind"),
  rewind: command<In<{ rewind: view.Rewind; choice: view.RewindChoice }>, view.ChangeSummary[]>("rewind"),
  versions: command<In<{ path: string }>, view.FileVersion[]>("versions"),
  previewVersion: command<In<{ path: string; hash: string }>, view.FileDiff[]>("preview_version"),
  restoreVersion: command<In<{ path: string; hash: string }>>("restore_version"),
  usage: command<In, view.Usage>("usage"),
  trash: command<In, view.TrashItem[]>("trash"),
  previewTrash: command<In<{ item: string }>, view.FileDiff[]>("preview_trash"),
  restoreTrash: command<In<{ item: string; to: string | null }>>("restore_trash"),
  emptyTrash: command<In<{ item: string | null }>>("empty_trash"),

  permissions: command<In, view.Permissions>("permissions"),
  setMode: command<In<{ mode: view.Mode | null }>>("set_mode"),
  addRule: command<In<{ verdict: view.Verdict; rule: string }>>("add_rule"),
  removeRule: command<In<{ id: number }>>("remove_rule"),
  trust: command<In<{ fingerprint: string }>>("trust"),
  distrust: command<In>("distrust"),
  explain: command<In<{ trial: view.Trial }>, view.Decision>("explain"),

  projects: command<undefined, view.Project[]>("projects"),
  pickProject: command<undefined, view.Project | null>("pick_project"),
  offerProject: command<Id, view.Project>("offer_project"),
  removeProject: command<Id>("remove_project"),
  trySample: command<undefined, view.Project>("try_sample"),
  openIn: command<In<{ program: Program; path: string }>>("open_in"),

  mcpServers: command<In, view.McpServer[]>("mcp_servers"),
  restartMcpServer: command<In<{ name: string }>>("restart_mcp_server"),
  mcpSnippet: command<In, string>("mcp_snippet"),
  previews: command<In, view.Preview[]>("previews"),
  stopPreview: command<In>("stop_preview"),
  openPreview: command<In<{ url: string }>>("open_preview"),
  modelSettings: command<undefined, view.ModelSettings>("model_settings"),
  setModelSettings: command<{ settings: view.ModelSettings; key: string | null }>("set_model_settings"),
};

/** Tauri's own errors are bare strings. */
export function asFailure(thrown: unknown): view.Failure {
  const coded = typeof thrown === "object" && thrown !== null && !(thrown instanceof Error) && "code" in thrown;
  return coded ? (thrown as view.Failure) : { code: "io", message: String(thrown) };
}
