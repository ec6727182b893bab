import type { Chat } from "../loop/chat";
import { openingMarker } from "../loop/markers";
import { linesOf } from "../page/text";
import type { OwnMessage } from "../page/transcript";
import { closest, matchesOf } from "../page/visible";
import type { Selectors } from "../sites/site";
import Fold from "./Fold.svelte";
import { createIsland, type Island } from "./island";

/** Folds the results and the instructions in the transcript. Their text stays in the page, hidden. */
export class Folds {
  private shown = new Map<HTMLElement, Island & { node: Text; text: string }>();

  constructor(private readonly selectors: Selectors) {}

  draw(messages: readonly OwnMessage[], chat: Chat | undefined): void {
    const current = new Set(messages.map(({ node }) => node));
    for (const [element, fold] of this.shown) {
      // A virtual list may reuse an element for another message.
      if (chat && current.has(fold.node) && fold.node.data === fold.text && fold.host.isConnected) continue;
      element.style.removeProperty("display");
      fold.remove();
      this.shown.delete(element);
    }
    if (chat) for (const message of messages) this.fold(message, chat);
  }

  private fold({ node, markers }: OwnMessage, chat: Chat): void {
    const isWhole = node.data.trim().includes("\n");
    const element = isWhole ? node.parentElement : closest(node.parentElement, this.selectors.request);
    if (!element || this.shown.has(element) || matchesOf(element, this.selectors.reply).length > 0) return;
    const text = linesOf(element).trim();
    const isOpening = text.includes(openingMarker(chat.conversation));
    // A later request is in the user's own words, with or without a result in front.
    if (!isOpening && (/\[CodeDrop request [\w-]+\]$/.test(text) || !text.startsWith(markers[0] ?? ""))) return;

    const onToggle = (open: boolean) => element.style.setProperty("display", open ? "" : "none", "important");
    const island = createIsland("codedrop-fold", Fold, {
      kind: isOpening ? "instructions" : "result",
      lines: text.split("\n").length,
      request: isOpening ? chat.request : "",
      onToggle,
    } as const);
    element.before(island.host);
    onToggle(false);
    this.shown.set(element, { ...island, node, text: node.data });
  }
}
