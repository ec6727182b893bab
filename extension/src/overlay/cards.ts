import { get, writable, type Writable } from "svelte/store";
import type { Turn } from "../generated/bridge";
import type { Actions } from "../loop/actions";
import { answeredMarker } from "../loop/markers";
import { codeBlocksOf } from "../page/markdown";
import type { ShownReply } from "../page/transcript";
import Card from "./Card.svelte";
import { createIsland, type Island } from "./island";

type ShownCard = Island & { turn: Writable<Turn> };

/** Keeps a card under each call of each reply that is mounted. */
export class Cards {
  private shown = new Map<string, ShownCard>();

  constructor(private readonly actions: Actions) {}

  draw(replies: readonly ShownReply[], turns: readonly Turn[]): void {
    const unused = this.shown;
    this.shown = new Map();
    for (const reply of replies) {
      const turn = turnOf(reply, replies, turns);
      if (!turn?.calls.length || this.shown.has(`${turn.id}:0`)) continue;
      const blocks = codeBlocksOf(reply.element, reply.markup);
      let previous: { anchor: Element | undefined; host: Element } | undefined;
      for (const index of turn.calls.keys()) {
        const key = `${turn.id}:${index}`;
        const card: ShownCard = unused.get(key) ?? this.create(turn, index);
        unused.delete(key);
        this.shown.set(key, card);
        if (get(card.turn) !== turn) card.turn.set(turn);

        const anchor = anchorOf(turn, index, blocks);
        const after = previous && previous.anchor === anchor ? previous.host : anchor;
        if (after && after.nextSibling !== card.host) after.after(card.host);
        else if (!after && card.host.parentNode !== reply.element) reply.element.append(card.host);
        previous = { anchor, host: card.host };
      }
    }
    unused.forEach((card) => card.remove());
  }

  private create(initial: Turn, index: number): ShownCard {
    const turn = writable(initial);
    return { turn, ...createIsland("codedrop-card", Card, { turn, index, actions: this.actions }) };
  }
}

function turnOf(reply: ShownReply, replies: readonly ShownReply[], turns: readonly Turn[]): Turn | undefined {
  const named = turns.find(({ reply_id }) => reply_id === reply.id);
  if (named) return named;
  // Without an id, only the first reply after a message of ours is known to answer it.
  if (replies.find(({ follows }) => follows === reply.follows) !== reply) return undefined;
  const answering = turns.findLast(({ answers }) => reply.follows.includes(answeredMarker(answers) ?? ""));
  return reply.id === undefined || answering?.source === "paste" ? answering : undefined;
}

/** A call's card goes under its content, where that is the next block. */
function anchorOf({ calls }: Turn, index: number, blocks: HTMLElement[]): HTMLElement | undefined {
  const block = calls[index]?.block ?? blocks.length;
  const hasContent =
    blocks[block + 1] && calls[index + 1]?.block !== block + 1 && isAdjacent(blocks[block], blocks[block + 1]);
  return blocks[hasContent ? block + 1 : block];
}

function isAdjacent(first: Element | undefined, second: Element | undefined): boolean {
  let next = first?.nextElementSibling;
  while (next?.localName === "codedrop-card") next = next.nextElementSibling;
  return next === second;
}
