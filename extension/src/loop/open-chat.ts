import { Failure } from "../failure";
import type { QueuedRequest, Task, Turn } from "../generated/bridge";
import type { Transcript } from "../page/transcript";
import type { TurnAction } from "../worker/chat-api";
import type { Chat, ChatChange } from "./chat";
import { answeredMarker } from "./markers";
import { worker } from "./worker";

/** One chat, for as long as this tab shows it. */
export class OpenChat {
  readonly openedAt = Date.now();
  turns: readonly Turn[] = [];
  /** The latest tasks that have ended. */
  tasks: readonly Task[] = [];
  /** The turns must be read again before anything is decided. */
  stale = true;
  /** The engine holds results, undos or notes that the model has not heard of. They go with the next message. */
  hasNews = false;
  /** The requests that the user typed while the model was at work. An older app has no queue. */
  queued: readonly QueuedRequest[] | undefined;
  /** The page was reloaded, and shows nothing of the chat. */
  isLost = false;
  /** The marker of the message that this page last put in the composer. */
  placed: string | undefined;
  /** The marker of the message that this page last pressed Send for. */
  pressed: string | undefined;
  /** The marker of the message that this page last pressed Enter for, having found no Send. */
  entered: string | undefined;
  /** The marker of the message to which the stream brought rival replies. */
  rivalled: string | undefined;

  /** The turns whose replies this page has: those from before it opened, and those that it saw arrive. */
  private witnessed: Set<string> | undefined;
  private toldAddress: string | undefined;
  private readonly watched = new Set<string>();
  private readonly waits = new Map<string, { key: string; since: number }>();

  constructor(
    public chat: Chat,
    private readonly wake: () => void,
  ) {}

  get id(): string {
    return this.chat.conversation;
  }

  get last(): Turn | undefined {
    return this.turns.at(-1);
  }

  /** The last turn, if its result has yet to reach the chat. */
  get undelivered(): Turn | undefined {
    return this.last?.delivery === "pending" || this.last?.delivery === "claimed" ? this.last : undefined;
  }

  /** Whether the model has calls that are not done, or a result to go on from. */
  get hasWorkLeft(): boolean {
    return (!!this.last && this.last.state !== "done") || (!!this.undelivered && !this.undelivered.finished);
  }

  /** The marker of our last message, if no turn answers it. */
  get unanswered(): string | undefined {
    const marker = this.chat.sent?.marker;
    return this.turns.some(({ answers }) => answers === marker) ? undefined : marker;
  }

  async load(): Promise<void> {
    this.stale = false;
    try {
      const { chat, turns, hasNews, queued, tasks } = await worker.load(this.id);
      const known = new Map(this.turns.map((turn) => [turn.id, turn]));
      this.chat = chat;
      this.hasNews = hasNews;
      this.queued = queued;
      this.tasks = tasks;
      this.turns = turns.map((turn) => newer(turn, known.get(turn.id)));
      this.witnessed ??= new Set(turns.map(({ id }) => id));
    } catch (error) {
      this.stale = true;
      throw error;
    }
  }

  async change(change: ChatChange): Promise<void> {
    this.chat = await worker.change(this.id, change, false);
  }

  /** Makes a change, and makes this the chat's tab. */
  async lead(change: ChatChange): Promise<void> {
    this.chat = await worker.change(this.id, change, true);
  }

  async act(turn: string, action: TurnAction): Promise<void> {
    this.merge(await worker.act(turn, action));
  }

  /** Tells the app where the chat is, once for each address. The loop does without, as an older app must. */
  tellAddress(): void {
    if (this.toldAddress === location.href) return;
    this.toldAddress = location.href;
    worker.tellAddress(this.id, location.href).catch(() => undefined);
  }

  merge(turn: Turn): void {
    const index = this.turns.findIndex(({ id }) => id === turn.id);
    const known = this.turns[index];
    this.turns = known ? this.turns.with(index, newer(turn, known)) : [...this.turns, turn];
    const endsWork = turn.state === "done" && (turn.delivery === "none" || turn.finished);
    const movesQueue = !!this.queued?.length && turn.delivery !== known?.delivery;
    // The news and the queue are told only with the list of turns.
    if (endsWork || movesQueue || (turn.undo === "undone" && known?.undo !== "undone")) {
      this.stale = true;
      this.wake();
    }
  }

  witness(turn: Turn): void {
    this.witnessed?.add(turn.id);
    this.merge(turn);
  }

  /** Whether the chat has gone on in another tab. A message from here would then branch it. */
  isBehind(transcript: Transcript): boolean {
    const { sent } = this.chat;
    if (sent && sent.at > this.openedAt && sent.marker !== this.placed && !transcript.shows(sent.marker)) return true;
    if (!this.last || this.witnessed?.has(this.last.id)) return false;
    const { reply_id } = this.last;
    const answers = answeredMarker(this.last.answers);
    return !transcript.replies.some(({ id, follows }) => (id ? id === reply_id : answers && follows.includes(answers)));
  }

  /** Starts a long poll for each turn that is still changing. */
  watch(): void {
    for (const { id, state, undo, revision } of this.turns) {
      if ((state === "done" && undo !== "asking") || this.watched.has(id)) continue;
      this.watched.add(id);
      void worker
        .watch(id, revision)
        .then(
          (turn) => this.merge(turn),
          (error) => (this.stale ||= Failure.from(error).code !== "interrupted"),
        )
        .finally(() => {
          this.watched.delete(id);
          this.wake();
        });
    }
  }

  /** For how many milliseconds every call with this `topic` has had this `key`. */
  unchangedFor(topic: string, key: string): number {
    const wait = this.waits.get(topic);
    if (wait?.key === key) return Date.now() - wait.since;
    this.waits.set(topic, { key, since: Date.now() });
    return 0;
  }

  forgetWaits(): void {
    this.waits.clear();
  }
}

function newer(turn: Turn, known: Turn | undefined): Turn {
  return known && known.revision > turn.revision ? known : turn;
}
