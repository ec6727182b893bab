import type { Chat } from "../loop/chat";
import { closedBy, closingMarker, markersIn, openingMarker, resultMarker } from "../loop/markers";
import { linesOf } from "../page/text";
import type { OwnMessage } from "../page/transcript";
import { closest, matchesOf } from "../page/visible";
import { commonAncestor, precedes } from "../page/tree";
import type { Site } from "../sites/site";
import Fold from "./Fold.svelte";
import { createIsland, setHidden, type Island } from "./island";

/** Folds our messages in the transcript, but for the user's own words. Their text stays in the page, hidden. */
export class Folds {
  private shown = new Map<HTMLElement, Island & { node: Text; text: string }>();

  constructor(private readonly site: Site) {}

  draw(messages: readonly OwnMessage[], chat: Chat | undefined): void {
    const current = new Set(messages.map(({ node }) => node));
    for (const [element, fold] of this.shown) {
      // A virtual list may reuse an element for another message.
      if (chat && current.has(fold.node) && fold.node.data === fold.text && fold.host.isConnected) continue;
      setHidden(element, false);
      fold.remove();
      this.shown.delete(element);
    }
    if (chat) for (const message of messages) this.fold(message, this.elementOf(message, messages), chat);
  }

  /** The element that holds all of a message, which the page may have drawn as Markdown. */
  private elementOf({ node, markers: [marker = ""] }: OwnMessage, all: readonly OwnMessage[]): HTMLElement | undefined {
    if (node.data.trim().includes("\n")) return node.parentElement ?? undefined;
    const selected = closest(node.parentElement, this.site.selectors.request);
    if (selected) return selected;
    const closing = closingMarker(marker);
    if (closing === marker) return node.parentElement?.closest("p")?.parentElement ?? undefined;
    const end = all.find((other) => other.markers.includes(closing) && !precedes(other.node, node));
    return end && commonAncestor(node, end.node);
  }

  private fold({ node, markers }: OwnMessage, element: HTMLElement | undefined, chat: Chat): void {
    if (!element || this.shown.has(element) || matchesOf(element, this.site.selectors.reply).length > 0) return;
    const text = linesOf(element).trim();
    const isOpening = text.includes(openingMarker(chat.conversation));
    const last = markersIn(text).at(-1) ?? "";
    const words = isOpening ? chat.request : chat.words?.[closedBy(last) ?? last];
    const isResult = text.startsWith(resultMarker("")) && text.startsWith(markers[0] ?? "");
    // A request whose words are no longer known must stay readable.
    if (words === undefined && (!isResult || /\[CodeDrop request [\w-]+\]$/.test(text))) return;

    const onToggle = (open: boolean) => setHidden(element, !open);
    const island = createIsland("codedrop-fold", Fold, {
      kind: isOpening ? "instructions" : isResult ? "result" : "message",
      lines: text.split("\n").length,
      request: words ?? "",
      onToggle,
    } as const);
    element.before(island.host);
    onToggle(false);
    this.shown.set(element, { ...island, node, text: node.data });
  }
}
