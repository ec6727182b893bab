// Generated from the Rust types by `CODEDROP_UPDATE=1 cargo test`. Do not edit.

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
 * Where a conversation's chat is.
 */
export type ChatAddress = { address: string, };

/**
 * Text to send to the chat.
 */
export type ChatMessage = { message: string,
/**
 * Set if it carries news, and the caller `confirms`.
 */
receipt?: string, };

export type CheckVerdict = "passed" | "failed";

/**
 * The answer to a tab that wants to deliver a turn's message.
 */
export type Claim = { granted: boolean,
/**
 * The lease was held before, so the message may be in the transcript already.
 */
taken_over: boolean, turn: Turn, };

export type ConversationInfo = { id: string, project: ProjectLabel, asker: Asker,
/**
 * The user's first request.
 */
request: string, created_at: number, };

/**
 * Names the tab that delivers a result.
 */
export type Courier = { tab: string | null, };

/**
 * The policy's answer about one thing.
 */
export type Decision = { verdict: Verdict, reason: Reason,
/**
 * The path, command or tool that the reason is about.
 */
subject: string, };

/**
 * How far a turn's message has come.
 */
export type Delivery = "none" | "pending" | "claimed" | "delivered";

/**
 * How a conversation reaches the engine.
 */
export type Door = "browser" | "paste" | "sample" | "terminal" | "mcp" | "connector";

export type ErrorBody = { error: Failure,
/**
 * It is the route that was not found, and not what it names.
 */
no_route?: boolean, };

/**
 * What kind of failure an error is. Programs match on this, never on the message.
 */
export type ErrorCode = "invalid" | "not_found" | "too_large" | "unauthorized" | "forbidden" | "rate_limited" | "keychain_locked" | "port_taken" | "project_missing" | "bad_settings" | "stale" | "conflict" | "already_exists" | "nothing_to_undo" | "backup_missing" | "no_window" | "newer_store" | "extension_outdated" | "io";

/**
 * A failure, with a message that names the cause and the remedy.
 */
export type Failure = { code: ErrorCode, message: string, };

/**
 * A later request in a conversation.
 */
export type FollowUp = { request: string,
/**
 * The caller will hand back the message's receipt once it is sent. Otherwise its news counts as told at once.
 */
confirms?: boolean, };

export type Health = { name: string, version: string, };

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

/**
 * How much runs without asking. The order is from strictest to loosest.
 */
export type Mode = "plan" | "default" | "acceptEdits" | "auto" | "bypass";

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
 * A message for the chat that answers no reply.
 */
export type Outgoing = { message: string,
/**
 * Set if it carries news. Hand it back once the message is sent.
 */
receipt: string | null, };

/**
 * Starts a pairing with `name`, or waits for the pairing `id`.
 */
export type PairRequest = { name?: string, id?: string, };

export type Pairing = { id: string,
/**
 * The app shows the same code.
 */
code: string, state: PairingState,
/**
 * Given once, on approval.
 */
token: string | null, };

export type PairingState = "waiting" | "approved" | "rejected";

export type PathList = { paths: Array<string>, };

/**
 * A project as a browser may know it.
 */
export type ProjectLabel = { id: string, name: string, mode: Mode, };

export type ProjectList = { projects: Array<ProjectLabel>, };

/**
 * A request that the user typed while the model was at work, and that the model has yet to get.
 */
export type QueuedRequest = { id: number, request: string,
/**
 * It is in a result that a tab has begun to send, so it can no longer be withdrawn.
 */
leaving: boolean, };

/**
 * A file of which a first message holds some or all.
 */
export type QuotedFile = { path: string,
/**
 * The first and the last line of each passage.
 */
lines: Array<[number, number]>, whole: boolean, };

/**
 * Why a decision fell as it did.
 */
export type Reason = { "code": "blocked", block: Block, } | { "code": "rule", rule: string, origin: Origin, } | { "code": "mode", mode: Mode, } | { "code": "read" } | { "code": "read_only_command" } | { "code": "not_understood" } | { "code": "secret_file" } | { "code": "protected_file" } | { "code": "outside_project" } | { "code": "needs_trust" } | { "code": "private_address" } | { "code": "user_decides" } | { "code": "sandboxed" } | { "code": "leaves_sandbox" } | { "code": "no_snapshot" } | { "code": "no_sandbox", obstacle: SandboxObstacle, };

/**
 * Asks for a reminder.
 */
export type ReminderRequest = {
/**
 * As in a `FollowUp`.
 */
confirms?: boolean, };

/**
 * A model's reply, to be run once.
 */
export type Reply = { reply_id: string, text: string, source: Source,
/**
 * Names the message of ours that the reply answers.
 */
answers?: string,
/**
 * `false` if the code blocks may be cut short, which refuses changes and commands.
 */
whole?: boolean,
/**
 * The chat's page altered file text in the message that this answers, which refuses changes and commands.
 */
altered?: boolean,
/**
 * Replaces the conversation's limits.
 */
limits?: Limits, };

/**
 * Why there is no sandbox.
 */
export type SandboxObstacle = "unsupported" | "not_installed" | "restricted" | "refused" | "leaky" | "holds_home" | "protected_link" | "crowded" | "unprepared";

/**
 * How a reply was read.
 */
export type Source = "stream" | "copy" | "page" | "paste";

/**
 * The four ways in which a call ends.
 */
export type Status = "ok" | "error" | "denied" | "skipped";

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

export type TaskState = "open" | "running" | "waiting" | "ended";

/**
 * Says that the message which came with `receipt` is in the chat.
 */
export type Told = { receipt: string, };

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

export type TurnList = { turns: Array<Turn>,
/**
 * The model has yet to be told something, such as an undo. The next message of any kind carries it.
 */
has_news: boolean,
/**
 * The user's requests among that news.
 */
queued: Array<QueuedRequest>,
/**
 * The latest of the tasks that the model ended, newest first.
 */
tasks: Array<Task>, };

export type TurnState = "running" | "waiting" | "done";

/**
 * The start of a path, as typed after an `@`.
 */
export type TypedPath = { typed: string, };

/**
 * What the user has typed.
 */
export type TypedRequest = { request: string, };

/**
 * Whether a turn's changes can be taken back.
 */
export type UndoState = "none" | "available" | "asking" | "undone";

/**
 * An answer of the policy, and the list that a rule stands in. The order is from loosest to strictest.
 */
export type Verdict = "allow" | "ask" | "deny";
