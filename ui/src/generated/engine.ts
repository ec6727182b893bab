// Generated from the Rust types by `CODEDROP_UPDATE=1 cargo test`. Do not edit.

/**
 * What happens to a path.
 */
export type Action = "create" | "modify" | "delete" | "rename";

/**
 * One row of a project's activity.
 */
export type Activity = {
/**
 * Pass the last row's to get the next page.
 */
cursor: number, asker: Asker, request: string, turn: Turn, };

/**
 * The user's own change to a step.
 */
export type Amendment = { "kind": "file", path: string, from: string, to: string, } | { "kind": "command", index: number, line: string, } | { "kind": "restore_file", path: string, } | { "kind": "restore_command", index: number, };

export type Answer = { "kind": "approve", choice: Choice, } | { "kind": "reject", note: string, } | { "kind": "edit", amendment: Amendment, };

export type AppStatus = { version: string, language: Exclude<Language, "system">, bridge: BridgePosition,
/**
 * Missing if the extension could not be unpacked.
 */
extension_dir: string | null, data_dir: string, shortcut: ShortcutState, notices: Array<Notice>, };

/**
 * A question that waits for the user.
 */
export type Approval = { head: ApprovalHead, question: Question, };

/**
 * An approval without its diffs.
 */
export type ApprovalHead = { id: string,
/**
 * Grows when the question changes because the files did, or the user edited it. An answer names the revision that was seen.
 */
revision: number, created_at: number, asker: Asker, project: ProjectLabel | null, turn: string | null,
/**
 * The first path or command, or the browser's name.
 */
subject: string, };

/**
 * Who is asking.
 */
export type Asker = { door: Door,
/**
 * The site or client, as in `ChatGPT`.
 */
name: string | null, };

/**
 * What is refused in every mode.
 */
export type Block = "wipe" | "disk" | "force_push" | "user_rules" | "outside_project";

export type BridgePosition = { "kind": "off" } | { "kind": "on", port: number, } | { "kind": "failed", error: Failure, };

/**
 * A call as it stands in the reply.
 */
export type CallLabel = { tool: string,
/**
 * Its main argument, on one line.
 */
summary: string,
/**
 * Its place among the reply's top-level fenced blocks outside thinking, from 0.
 */
block: number,
/**
 * Equal for calls with the same tool and arguments.
 */
fingerprint: string, };

export type CallResult = { tool: string, status: Status, output: string,
/**
 * The user declined some of its hunks or files.
 */
partial: boolean,
/**
 * The policy's decision, if the call got that far.
 */
reason: Decision | null,
/**
 * Whether its command ran in the sandbox. It is set in auto mode alone.
 */
sandboxed?: boolean, };

/**
 * How a change came about.
 */
export type Cause = "step" | "restore" | "kept" | "take_back";

/**
 * A change with its diffs: first the file tools', then each command's.
 */
export type ChangeDetail = { summary: ChangeSummary, parts: Array<PartDiff>, };

/**
 * One row of the timeline.
 */
export type ChangeSummary = { id: number, conversation: string | null, turn: string | null, cause: Cause, created_at: number,
/**
 * The model's own sentence about it.
 */
said: string, commands: Array<string>,
/**
 * The first of the changed paths.
 */
paths: Array<string>, path_count: number, undone: boolean,
/**
 * The task of which it takes back some or all.
 */
takes_back: string | null, };

/**
 * Who else changed a task's file.
 */
export type ChangedBy = { "kind": "user" } | { "kind": "task", task: string, asker: Asker, request: string, } | { "kind": "commands" };

export type Check = { topic: Topic, state: CheckState, title: string, summary: string, remedy: string | null,
/**
 * The facts, for programs.
 */
finding: { code: string }, };

/**
 * The command line that runs once after a turn that changed files.
 */
export type CheckCommand = {
/**
 * The line that is in force.
 */
line: string | null,
/**
 * Where that line was set.
 */
origin: Origin | null,
/**
 * A line that suits what the project has.
 */
suggestion: string | null, };

export type CheckState = "ok" | "note" | "failed";

export type CheckVerdict = "passed" | "failed";

/**
 * All checks, worded in one language. It holds no secret.
 */
export type Checkup = { version: string,
/**
 * The operating system and the processor.
 */
system: string,
/**
 * Nothing has failed.
 */
ok: boolean,
/**
 * The outcome, in a sentence.
 */
conclusion: string, checks: Array<Check>,
/**
 * All of this as plain text.
 */
text: string, };

/**
 * The details of a yes. The default approves everything, once.
 */
export type Choice = { declined?: Declined,
/**
 * Indexes of the unticked commands.
 */
declined_commands?: Array<number>, always?: Scope,
/**
 * With `always`: the chosen rules of the step's `wider`.
 */
wider?: Array<string>,
/**
 * Lets the task's later file changes land unasked, as `acceptEdits` mode would.
 */
accept_edits?: boolean,
/**
 * For an undo.
 */
rewind?: RewindChoice,
/**
 * Goes to the model with the result.
 */
note?: string, };

/**
 * A paired browser.
 */
export type Client = { id: string, name: string, paired_at: number,
/**
 * When it last called, to within a minute.
 */
seen_at: number | null,
/**
 * The extension's, as it last told it.
 */
version: string | null, fit: Fit | null,
/**
 * There was no usable keychain, so its token is in a file that only the user can read.
 */
token_in_file: boolean, };

/**
 * A file with the lines that it gains and loses in a commit, which holds all of it.
 */
export type CommittedFile = { path: string, added: number, removed: number,
/**
 * Its counts are not the task's, so it holds other edits too, or a part of the task is committed already.
 */
differs: boolean, };

/**
 * Where a command would run in auto mode.
 */
export type Confinement = { "kind": "sandbox" } | { "kind": "unrecorded" } | { "kind": "outside" } | { "kind": "unavailable", obstacle: SandboxObstacle, };

/**
 * A place where the task cannot be taken back without losing other work.
 */
export type Conflict = { id: string, path: string, kind: ConflictKind,
/**
 * From the side that keeps the other work to the side that takes the task back.
 */
diff: FileDiff, settled: Settlement | null, };

/**
 * Why there is a conflict.
 */
export type ConflictKind = "lines" | "created" | "whole" | "gone" | "occupied";

/**
 * A site that the user has let in.
 */
export type ConnectorClient = {
/**
 * The host that it returns to, then the name that it gives itself.
 */
name: string, admitted_at: number, };

/**
 * A connector that is on.
 */
export type ConnectorStatus = { project: string,
/**
 * On loopback. The tunnel must lead here.
 */
port: number,
/**
 * What the user gives the site, once the tunnel's address is known.
 */
url: string | null, tunnel: TunnelState,
/**
 * Oldest first.
 */
clients: Array<ConnectorClient>, };

export type ConversationInfo = { id: string, project: ProjectLabel, asker: Asker,
/**
 * The user's first request.
 */
request: string, created_at: number, };

/**
 * How much of a command's work undo can take back.
 */
export type Coverage = "files" | "read_only" | "too_large" | "background" | "moves_head";

/**
 * The policy's answer about one thing.
 */
export type Decision = { verdict: Verdict, reason: Reason,
/**
 * The path, command or tool that the reason is about.
 */
subject: string, };

/**
 * The parts of a diff that the user unticked, by index.
 */
export type Declined = { files: Array<number>,
/**
 * Pairs of a file and one of its hunks.
 */
hunks: Array<[number, number]>, };

/**
 * How far a turn's message has come.
 */
export type Delivery = "none" | "pending" | "claimed" | "delivered";

export type DiffLine = { kind: LineKind,
/**
 * The line's number in the old file, from 1.
 */
old: number | null, new: number | null,
/**
 * The line without its ending.
 */
text: string, ending: Ending,
/**
 * The changed words, as start and end offsets into `text` in UTF-16 units. In a very long line, an empty
 * range marks where the other side has more.
 */
words: Array<[number, number]>, };

/**
 * How a conversation reaches the engine.
 */
export type Door = "browser" | "paste" | "sample" | "terminal" | "mcp" | "connector";

/**
 * How a line ends.
 */
export type Ending = "lf" | "crlf" | "cr" | "none";

/**
 * What kind of failure an error is. Programs match on this, never on the message.
 */
export type ErrorCode = "invalid" | "not_found" | "too_large" | "unauthorized" | "forbidden" | "rate_limited" | "keychain_locked" | "port_taken" | "project_missing" | "bad_settings" | "stale" | "conflict" | "already_exists" | "nothing_to_undo" | "backup_missing" | "no_window" | "newer_store" | "extension_outdated" | "io";

/**
 * Says that something changed, so that whoever shows it asks again.
 */
export type Event = { "kind": "approvals" } | { "kind": "show", approval: string, } | { "kind": "request" } | { "kind": "queue", conversation: string, } | { "kind": "paste", project: string, } | { "kind": "turn", project: string, turn: string, } | { "kind": "task_ended", project: string, task: string, } | { "kind": "show_task", project: string, task: string, } | { "kind": "jobs", project: string, } | { "kind": "history", project: string, } | { "kind": "projects" } | { "kind": "connections" } | { "kind": "services", project: string, } | { "kind": "indexing", project: string, done: number, total: number, } | { "kind": "snapshot", project: string, done: number, total: number, };

/**
 * A failure, with a message that names the cause and the remedy.
 */
export type Failure = { code: ErrorCode, message: string, };

/**
 * One row of a file list, with its diff.
 */
export type FileDiff = { path: string,
/**
 * The old path of a rename.
 */
from: string | null, action: Action, kind: Kind, added: number, removed: number, old_size: number | null, new_size: number | null,
/**
 * Set unless the file is plain UTF-8, as in `GBK` or `UTF-8 BOM`.
 */
encoding: string | null,
/**
 * Set unless lines end in LF: `CRLF`, `CR` or `mixed`.
 */
line_ending: string | null,
/**
 * The old and the new mode in octal, if they differ.
 */
modes: [string, string] | null, link_target: string | null, undiffable: Undiffable | null,
/**
 * The first of the paths inside a deleted or renamed folder.
 */
contents: Array<string>, contents_count: number,
/**
 * Rows with the same number depend on one another and share a tick.
 */
group: number,
/**
 * Whether single hunks may be declined.
 */
divisible: boolean, hunks: Array<Hunk>,
/**
 * For each hunk, the first line of the function or class that it lies in. It is empty where there is none.
 */
headings: Array<string>, };

/**
 * What one change did to one file.
 */
export type FileVersion = { change: ChangeSummary, action: Action, before: Version | null, after: Version | null, };

/**
 * How an extension's version stands to the app's.
 */
export type Fit = "same" | "older" | "newer" | "too_old";

/**
 * A folder of the app's own that a window can have shown in the file manager.
 */
export type Folder = "extension" | "data" | "logs";

/**
 * A run of changed lines with their context.
 */
export type Hunk = { lines: Array<DiffLine>, };

/**
 * A command that is running, or a background job that has ended.
 */
export type Job = { id: string, project: string, turn: string, command: string, background: boolean, sandboxed: boolean, started_at: number, running: boolean, exit_code: number | null,
/**
 * The end of its output so far.
 */
tail: string, };

/**
 * What stands at a path.
 */
export type Kind = "file" | "folder" | "link";

export type Language = "system" | "en" | "zh-CN";

/**
 * How long a message to the chat may be.
 */
export type Limits = {
/**
 * The size that results are fitted to, and that the first message fills with code.
 */
message_bytes?: number,
/**
 * The most that the site takes.
 */
site_chars?: number, };

export type LineKind = "context" | "add" | "remove";

export type McpLogin = "wanted" | "signed_in";

/**
 * One of the user's MCP servers.
 */
export type McpServer = { name: string,
/**
 * The file that defines it.
 */
file: string,
/**
 * Its command or address, with no variable expanded.
 */
target: string, state: ServerState, tools: Array<string>, last_error: string | null,
/**
 * Set once it has asked for the user's account.
 */
login: McpLogin | null, };

/**
 * How much runs without asking. The order is from strictest to loosest.
 */
export type Mode = "plan" | "default" | "acceptEdits" | "auto" | "bypass";

/**
 * The terminal agent's model, as it is set in the app.
 */
export type ModelSettings = { base_url: string, model: string, has_key: boolean,
/**
 * There was no usable keychain, so the key is in a file that only the user can read.
 */
key_in_file: boolean, };

/**
 * The start of a conversation.
 */
export type NewConversation = { project: string, request: string, site?: string, limits?: Limits,
/**
 * An earlier conversation, whose request and changes the first message carries over.
 */
continues?: string,
/**
 * What the model last said there.
 */
last_said?: string,
/**
 * `false` leaves out the code that would be chosen for the request.
 */
code?: boolean,
/**
 * Files from which no code is chosen.
 */
without?: Array<string>,
/**
 * Only writes the first message: nothing is started or recorded, and the id is empty.
 */
preview?: boolean, };

/**
 * Something about the user's data that they should know.
 */
export type Notice = { "code": "database_rebuilt", path: string, };

/**
 * One of the user's programs, in which a window can have a project's path opened.
 */
export type Opener = "editor" | "files" | "terminal";

/**
 * A new conversation and the first message to send.
 */
export type Opening = { id: string, message: string,
/**
 * The files whose text is in it: those that the request names with `@`, and then the best first.
 */
quoted: Array<QuotedFile>,
/**
 * The project is so large that a part of it could not be searched in time.
 */
indexing: boolean, };

/**
 * Where a rule or a mode comes from.
 */
export type Origin = { "kind": "project_file", path: string, } | { "kind": "user_file", path: string, } | { "kind": "saved" } | { "kind": "conversation" } | { "kind": "task" } | { "kind": "flag" } | { "kind": "built_in" };

/**
 * Somebody else's edit of a file that the task changed.
 */
export type OtherWork<By> = { by: By, diff: FileDiff, };

export type PartDiff = {
/**
 * Set when these files changed while this command ran.
 */
command: string | null, files: Array<FileDiff>, };

export type PasteChat = { conversation: string,
/**
 * What to paste into the chat now.
 */
outgoing: PasteMessage | null,
/**
 * The files that the first message quotes.
 */
quoted: Array<string>, queued: Array<QueuedRequest>, };

/**
 * A message for the chat, with what it tells the model for the first time.
 */
export type PasteMessage = { purpose: Purpose, text: string,
/**
 * The turn that was the newest when it was made.
 */
after: string | null,
/**
 * The turn whose result it carries.
 */
result: string | null,
/**
 * Names the news that it carries.
 */
receipt: string | null, };

/**
 * What became of a pasted text.
 */
export type Pasted = { "kind": "started", turn: string, } | { "kind": "own" } | { "kind": "repeat", turn: string, };

/**
 * Everything that decides what may happen in a project.
 */
export type Permissions = { mode: Mode, mode_origin: Origin, rules: Array<RuleEntry>, trust: Trust,
/**
 * Mistakes in the settings, each with file, line and cause. The project refuses calls until they are mended.
 */
problems: Array<string>, };

/**
 * What the user sets in the app.
 */
export type Preferences = { port: number,
/**
 * Whether the app opens the port when it starts.
 */
bridge_on: boolean, language: Language,
/**
 * The program that opens files. Empty for the system's choice.
 */
editor: string, quotas: Quotas,
/**
 * The global keys that run the reply on the clipboard, as in `Alt+Shift+V`. Empty for none.
 */
paste_shortcut: string, };

/**
 * A folder that is served on loopback.
 */
export type Preview = { path: string, url: string, };

export type Project = { id: string, name: string, root: string, mode: Mode,
/**
 * The user added it, so browsers are offered it. Otherwise only the terminal has worked there.
 */
added: boolean, sample: boolean,
/**
 * Its folder is gone, or another has taken its path.
 */
missing: boolean, };

/**
 * A project as a browser may know it.
 */
export type ProjectLabel = { id: string, name: string, mode: Mode, };

/**
 * The whole text that a step would leave in a file. Its lines end in LF, whatever the file's do.
 */
export type ProposedText = { text: string,
/**
 * The user's earlier text, if it is [set aside](Warning::EditSetAside).
 */
set_aside: string | null, };

export type Purpose = "first" | "result" | "request" | "reminder";

export type Question = { "kind": "step", step: Step, } | { "kind": "plan", plan: string, mode: Mode, } | { "kind": "undo", preview: RewindPreview, } | { "kind": "pair", name: string, code: string, };

/**
 * A request that the user typed while the model was at work, and that the model has yet to get.
 */
export type QueuedRequest = { id: number, request: string,
/**
 * It is in a result that a tab has begun to send, so it can no longer be withdrawn.
 */
leaving: boolean, };

/**
 * How much the history may keep.
 */
export type Quotas = { backup_bytes: number, backup_days: number,
/**
 * All projects' snapshots together.
 */
snapshot_bytes: number,
/**
 * A project larger than this gets no snapshot, so its commands cannot be undone.
 */
project_bytes: number, };

/**
 * A file of which a first message holds some or all.
 */
export type QuotedFile = { path: string,
/**
 * The first and the last line of each passage.
 */
lines: Array<[number, number]>, whole: boolean, };

/**
 * How far a [`WiderRule`] reaches.
 */
export type Reach = "folder" | "any_arguments";

/**
 * Why a decision fell as it did.
 */
export type Reason = { "code": "blocked", block: Block, } | { "code": "rule", rule: string, origin: Origin, } | { "code": "mode", mode: Mode, } | { "code": "read" } | { "code": "read_only_command" } | { "code": "not_understood" } | { "code": "secret_file" } | { "code": "protected_file" } | { "code": "outside_project" } | { "code": "needs_trust" } | { "code": "private_address" } | { "code": "user_decides" } | { "code": "sandboxed" } | { "code": "leaves_sandbox" } | { "code": "no_snapshot" } | { "code": "no_sandbox", obstacle: SandboxObstacle, };

/**
 * Which changes to take back or to make again.
 */
export type Rewind = { "kind": "undo", change: number, } | { "kind": "undo_since", change: number, } | { "kind": "undo_last", count: number, conversation: string | null, } | { "kind": "undo_turn", turn: string, } | { "kind": "redo", change: number, } | { "kind": "redo_last", count: number, };

/**
 * How the user wants an undo or a redo done.
 */
export type RewindChoice = {
/**
 * Go ahead despite conflicts, keeping the newer versions as a backup.
 */
force: boolean,
/**
 * Paths to leave as they are.
 */
keep: Array<string>,
/**
 * The preview that the user saw. If the files no longer match it, nothing is done.
 */
fingerprint: string | null, };

/**
 * What an undo or a redo would do.
 */
export type RewindPreview = { changes: Array<ChangeSummary>,
/**
 * From the files as they are now to the files as they would be.
 */
files: Array<FileDiff>,
/**
 * The paths of `files` that changed while a command ran, so the user may have saved them. Each has a tick.
 */
during_command: Array<string>,
/**
 * What has happened to files since the change. Unless this is empty, only force goes ahead.
 */
conflicts: Array<FileDiff>,
/**
 * Names this very preview.
 */
fingerprint: string, };

export type RuleEntry = {
/**
 * Set for the rules in the user's data, which can be removed here.
 */
id: number | null, verdict: Verdict, rule: string, origin: Origin,
/**
 * `false` while it is ignored for lack of trust.
 */
active: boolean, };

/**
 * Why there is no sandbox.
 */
export type SandboxObstacle = "unsupported" | "not_installed" | "restricted" | "refused" | "leaky" | "holds_home" | "protected_link" | "crowded" | "unprepared";

/**
 * For how long Always allow holds.
 */
export type Scope = "conversation" | "project" | "task";

export type ServerState = "idle" | "starting" | "running" | "failed" | "untrusted";

/**
 * Which side of a conflict is written.
 */
export type Settlement = "keep" | "take_back";

/**
 * Whether the global shortcut for copy and paste works.
 */
export type ShortcutState = { "kind": "off" } | { "kind": "on", keys: string, } | { "kind": "invalid", keys: string, } | { "kind": "taken", keys: string, } | { "kind": "unsupported" } | { "kind": "failed", error: Failure, };

/**
 * How a reply was read.
 */
export type Source = "stream" | "copy" | "page" | "paste";

/**
 * The four ways in which a call ends.
 */
export type Status = "ok" | "error" | "denied" | "skipped";

/**
 * What one approval covers.
 */
export type Step = {
/**
 * The model's own sentence about it.
 */
said: string, files: Array<FileDiff>,
/**
 * They run after the files are written.
 */
commands: Array<StepCommand>,
/**
 * Paths whose contents would go to the model.
 */
reads: Array<string>,
/**
 * What would leave the computer or the project: a request, a search, a call to an MCP server.
 */
actions: Array<StepAction>,
/**
 * Why the user is asked.
 */
reasons: Array<Decision>, warnings: Array<Warning>,
/**
 * The rules that Always allow saves. Empty when no rule could allow this step.
 */
rules: Array<string>,
/**
 * The rules that the user may choose in place of some of `rules`.
 */
wider: Array<WiderRule>,
/**
 * Whether accepting edits for the task would spare the user questions such as this one.
 */
may_accept_edits: boolean,
/**
 * What the project asks for, if trusting it could spare the user questions such as this one.
 */
trust: Trust | null,
/**
 * The files whose text can be edited. `Engine::proposed_text` gives it.
 */
editable: Array<string>,
/**
 * The files whose text the user has edited. One that is back to what the disk has is not among `files`.
 */
edited: Array<string>,
/**
 * Set while the step does not fit the files on disk. Approving then writes nothing and tells the model this.
 */
problem: string | null, };

export type StepAction = { tool: string,
/**
 * In full: the address, the query or the arguments.
 */
detail: string, };

export type StepCommand = { line: string,
/**
 * Relative to the project.
 */
folder: string, timeout_seconds: number, background: boolean, coverage: Coverage,
/**
 * Where it would run. It is set in auto mode alone, and not for a command that only reads.
 */
confinement: Confinement | null,
/**
 * It is not if it is a query whose output a tool goes on to read.
 */
editable: boolean,
/**
 * The model's line, if the user has edited it.
 */
proposed: string | null, };

/**
 * What the user has ticked and typed on a question. Only the dialog knows its form.
 */
export type StoredDraft = unknown;

/**
 * What to take back of a task, and how. The default is all of it, with no conflict settled.
 */
export type TakeBack = {
/**
 * Only these pieces of the task's diff.
 */
only: Array<TaskPiece> | null,
/**
 * Paths to leave as they are.
 */
keep: Array<string>,
/**
 * By the conflicts' ids.
 */
settled: { [key in string]: Settlement },
/**
 * Settles every conflict that `settled` does not name.
 */
otherwise: Settlement | null,
/**
 * The preview that the user saw, however its conflicts were settled. If the files have changed, nothing is done.
 */
fingerprint: string | null, };

/**
 * What taking a task back would do. `By` says who did a piece of other work.
 */
export type TakeBackPreview<By> = {
/**
 * From the files as they are now to the files as they would be.
 */
files: Array<FileDiff>,
/**
 * The paths that changed while a command ran, so the user may have saved them. Each has a tick.
 */
during_command: Array<string>, conflicts: Array<Conflict>,
/**
 * What others have done to the same files since the task began, in order. It stays, but for conflicts.
 */
others: Array<OtherWork<By>>,
/**
 * Names the files and the task as they were for this preview.
 */
fingerprint: string, };

/**
 * A task in brief, as in "4 files, +40 −3, checks pass".
 */
export type Task = { id: string,
/**
 * Pass the last task's to get the next page.
 */
cursor: number, project: string,
/**
 * The latest conversation that worked on it.
 */
conversation: string, asker: Asker,
/**
 * Empty for an MCP client, which never tells, and once the task is pruned.
 */
request: string, created_at: number, state: TaskState,
/**
 * The model's own account, if it finished with one.
 */
summary: string | null,
/**
 * The rows of its diff.
 */
files: number, added: number, removed: number,
/**
 * How the check command and the tests went since its last change. `None` if neither ran and nothing was found.
 */
checks: CheckVerdict | null,
/**
 * How many messages the model was sent: the request, and each result.
 */
messages: number,
/**
 * The user has taken back all that it changed.
 */
taken_back: boolean,
/**
 * It is past the age limit, or its session was deleted, so its text is gone.
 */
pruned: boolean, };

/**
 * A command that a task ran, or a finding of its check stage.
 */
export type TaskCommand = {
/**
 * The tool, or the name of the check.
 */
name: string, subject: string, is_check: boolean, status: Status, output: string,
/**
 * Whether its command ran in the sandbox. It is set in auto mode alone.
 */
sandboxed?: boolean, };

/**
 * A commit of one task's files, before it is made.
 */
export type TaskCommit = {
/**
 * A message to start from.
 */
message: string,
/**
 * The task's files that differ from the last commit.
 */
files: Array<CommittedFile>,
/**
 * Those that are left out, as secret or denied.
 */
withheld: Array<string>,
/**
 * Names the files as they are.
 */
fingerprint: string, };

/**
 * All that a task's page shows.
 */
export type TaskDetail = { task: Task,
/**
 * Its one diff. It holds nobody else's edits, and nothing that was undone.
 */
files: Array<FileDiff>,
/**
 * Its commands and checks, in order.
 */
commands: Array<TaskCommand>,
/**
 * The address of its chat.
 */
address: string | null,
/**
 * The latest change by which the user took back some or all of it. Undoing that change puts it back.
 */
take_back: number | null,
/**
 * The project is in a git repository, so the task can be committed.
 */
in_repository: boolean, };

/**
 * A file or folder of a task's diff, or one hunk of a file that is `divisible`.
 */
export type TaskPiece = { path: string, hunk: number | null, };

export type TaskState = "open" | "running" | "waiting" | "ended";

export type Topic = "data" | "settings" | "port" | "extension" | "keychain" | "tray" | "git" | "model" | "language_server" | "sandbox";

/**
 * A deleted file or folder.
 */
export type TrashItem = { id: string,
/**
 * Where it was in the project.
 */
path: string, kind: Kind, size: number, deleted_at: number, };

/**
 * Something to try against the rules, without doing it.
 */
export type Trial = { "kind": "command", line: string, } | { "kind": "read", path: string, } | { "kind": "change", path: string, };

export type Trust = { state: TrustState,
/**
 * All that the project's own files ask for and that counts only with trust.
 */
requests: Array<TrustRequest>,
/**
 * Names these requests. Trust is given to this value.
 */
fingerprint: string, };

export type TrustRequest = { file: string,
/**
 * The setting, as in `permissions.allow`.
 */
key: string, value: string, };

export type TrustState = "trusted" | "untrusted" | "changed";

/**
 * Whether the public address leads to the connector, as a request of its own last found.
 */
export type TunnelState = { "kind": "none" } | { "kind": "checking" } | { "kind": "working" } | { "kind": "unreachable", cause: string, } | { "kind": "ended", cause: string, };

/**
 * One reply going through the stages.
 */
export type Turn = { id: string, conversation: string,
/**
 * The id of its task.
 */
task: string, reply_id: string, answers: string | null, source: Source, state: TurnState,
/**
 * Grows whenever the turn changes.
 */
revision: number, mode: Mode, created_at: number,
/**
 * The reply's prose.
 */
said: string, calls: Array<CallLabel>,
/**
 * How many of the calls after the last result are being written or run.
 */
acting: number,
/**
 * The places of the calls whose command the user stopped.
 */
stopped: Array<number>,
/**
 * In the order of `calls`, and as long once the turn is done.
 */
results: Array<CallResult>,
/**
 * What was found after its changes. They never alter a call's status.
 */
checks: Array<TurnCheck>,
/**
 * How often the most stubborn of its failed calls has failed since the last request or change.
 */
repeats: number,
/**
 * The model ended its task, all went well, and the message need not be sent.
 */
finished: boolean,
/**
 * The model's account of a finished task, for the user.
 */
summary: string | null,
/**
 * Exactly what goes back to the chat. A reply with no call has none.
 */
message: string | null,
/**
 * A longer form of a message that was cut and is not yet sent, for a site that takes an attachment.
 */
full_message: string | null, delivery: Delivery, undo: UndoState,
/**
 * It is past the age limit, or its session was deleted, so its text is gone.
 */
pruned: boolean, };

/**
 * One finding of the check stage.
 */
export type TurnCheck = {
/**
 * `syntax`, `diagnostics`, or `check` for the project's check command.
 */
name: string,
/**
 * The command, or the first file with a problem.
 */
subject: string, status: Status, output: string,
/**
 * Whether its command ran in the sandbox. It is set in auto mode alone.
 */
sandboxed?: boolean, };

export type TurnState = "running" | "waiting" | "done";

/**
 * Why a file has no hunks, though its bytes differ.
 */
export type Undiffable = "binary" | "too_large" | "backup_missing";

/**
 * Whether a turn's changes can be taken back.
 */
export type UndoState = "none" | "available" | "asking" | "undone";

/**
 * The space that one project's history takes.
 */
export type Usage = { backup_bytes: number, snapshot_bytes: number, trash_bytes: number, quotas: Quotas, };

/**
 * An answer of the policy, and the list that a rule stands in. The order is from loosest to strictest.
 */
export type Verdict = "allow" | "ask" | "deny";

/**
 * Stored contents of a file.
 */
export type Version = { hash: string, size: number, };

export type Warning = { "code": "unread_overwrite", path: string, } | { "code": "from_page" } | { "code": "disk_changed" } | { "code": "untrusted", files: Array<string>, } | { "code": "syntax_error", path: string, line: number, message: string, } | { "code": "edit_set_aside", path: string, } | { "code": "waited", count: number, };

/**
 * A rule that allows more than what was asked about.
 */
export type WiderRule = { rule: string, reach: Reach,
/**
 * The folder, or the start of the command.
 */
subject: string,
/**
 * The exact rules that it makes needless.
 */
replaces: Array<string>, };

/**
 * Something in the configuration that has no effect, or less than its author may think, in the user's language.
 */
export type WordedWarning = { text: string,
/**
 * Set for an `allow` rule that counts only as a regex until it is confirmed.
 */
rule_to_confirm: string | null, };
