import { get, writable, type Writable } from "svelte/store";
import type { Task, Turn } from "../generated/bridge";
import type { Actions } from "../loop/actions";
import type { ShownReply } from "../page/transcript";
import { turnOf } from "./cards";
import { createIsland, type Island } from "./island";
import TaskCard from "./TaskCard.svelte";

/** Keeps a card at the end of the last reply of each task that changed or checked something. */
export class TaskCards {
  private shown = new Map<string, Island & { task: Writable<Task> }>();

  constructor(private readonly actions: Actions) {}

  draw(replies: readonly ShownReply[], turns: readonly Turn[], tasks: readonly Task[]): void {
    const unused = this.shown;
    this.shown = new Map();
    for (const task of tasks.filter(({ files, checks, taken_back }) => files > 0 || checks || taken_back)) {
      const last = turns.findLast((turn) => turn.task === task.id);
      const hasEnded = !!last && (last.finished || last.calls.length === 0);
      const reply = hasEnded && replies.findLast((reply) => turnOf(reply, replies, turns) === last);
      if (!reply) continue;
      const card = unused.get(last.id) ?? this.create(task, last.id);
      unused.delete(last.id);
      this.shown.set(last.id, card);
      if (get(card.task) !== task) card.task.set(task);
      if (reply.element.lastChild !== card.host) reply.element.append(card.host);
    }
    unused.forEach((card) => card.remove());
  }

  private create(initial: Task, turn: string) {
    const task = writable(initial);
    return { task, ...createIsland("codedrop-task", TaskCard, { task, open: () => this.actions.showTask(turn) }) };
  }
}
