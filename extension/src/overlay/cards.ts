import { get, writable, type Writable } from "svelte/store";
import type { Turn } from "../generated/bridge";
import type { Actions } from "../loop/actions";
import { answeredMarker } from "../loop/markers";
import { codeBlocksOf } from "../page/markdown";
import type { ShownReply } from "../page/transcript";
import Card from "./Card.svelte";
import { createIsland, setHidden, type Island } from "./island";

/** Whether the page's own blocks for a call are folded away. A call whose block was not found has `none`. */
export type Source = "none" | "folded" | "shown";

type ShownCard = Island & { turn: Writable<Turn>; source: Writable<Source> };

/** Keeps a card under each call of each reply that is mounted, and folds the call's own blocks away. */
export class Cards {
  private shown = new Map<string, ShownCard>();
  /** The blocks that are folded, unless one of their cards shows them. */
  private blocks = new Map<HTMLElement, ShownCard[]>();

  constructor(private readonly actions: Actions) {}

  draw(replies: readonly ShownReply[], turns: readonly Turn[]): void {
    const unused = this.shown;
    const before = this.blocks;
    this.shown = new Map();
    this.blocks = new Map();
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

        const own = blocksOf(turn, index, blocks);
        const anchor = own.at(-1);
        // The page may number its blocks otherwise than the engine, and then another block must not vanish.
        const isFound = !!own[0] && looksLikeCall(own[0], turn.calls[index]?.tool ?? "");
        if (isFound) for (const block of own) this.blocks.set(block, [...(this.blocks.get(block) ?? []), card]);
        if (isFound === (get(card.source) === "none")) card.source.set(isFound ? "folded" : "none");

        const after = previous && previous.anchor === anchor ? previous.host : anchor;
        if (after && after.nextSibling !== card.host) after.after(card.host);
        else if (!after && card.host.parentNode !== reply.element) reply.element.append(card.host);
        previous = { anchor, host: card.host };
      }
    }
    unused.forEach((card) => card.remove());
    for (const block of before.keys()) if (!this.blocks.has(block)) setHidden(block, false);
    this.fold();
  }

  private fold(): void {
    for (const [block, cards] of this.blocks) setHidden(block, !cards.some(({ source }) => get(source) === "shown"));
  }

  private create(initial: Turn, index: number): ShownCard {
    const turn = writable(initial);
    const source = writable<Source>("none");
    const showSource = (isShown: boolean) => {
      source.set(isShown ? "shown" : "folded");
      this.fold();
    };
    const props = { turn, index, source, showSource, actions: this.actions };
    return { turn, source, ...createIsland("codedrop-card", Card, props) };
  }
}

export function turnOf(reply: ShownReply, replies: readonly ShownReply[], turns: readonly Turn[]): Turn | undefined {
  const named = turns.find(({ reply_id }) => reply_id === reply.id);
  if (named) return named;
  // Without an id, only the first reply after a message of ours is known to answer it.
  if (replies.find(({ follows }) => follows === reply.follows) !== reply) return undefined;
  const answering = turns.findLast(({ answers }) => reply.follows.includes(answeredMarker(answers) ?? ""));
  return reply.id === undefined || answering?.source === "paste" ? answering : undefined;
}

const looksLikeCall = ({ textContent }: HTMLElement, tool: string): boolean =>
  textContent.includes(tool) || /tool"?\s*[:：]/i.test(textContent);

/** A call's block, and its content where that is the next block. Its card goes under them. */
function blocksOf({ calls }: Turn, index: number, blocks: HTMLElement[]): HTMLElement[] {
  const block = calls[index]?.block ?? blocks.length;
  const hasContent =
    blocks[block + 1] && calls[index + 1]?.block !== block + 1 && isAdjacent(blocks[block], blocks[block + 1]);
  return blocks.slice(block, block + (hasContent ? 2 : 1));
}

function isAdjacent(first: Element | undefined, second: Element | undefined): boolean {
  let next = first?.nextElementSibling;
  while (next?.localName === "codedrop-card") next = next.nextElementSibling;
  return next === second;
}
