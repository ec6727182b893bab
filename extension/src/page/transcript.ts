import { MARKER_OPENINGS, markersIn } from "../loop/markers";
import type { Site } from "../sites/site";

const MARKED_TEXT = `//body//text()[${MARKER_OPENINGS.map((opening) => `contains(., "${opening}")`).join(" or ")}]`;

export interface OwnMessage {
  node: Text;
  markers: string[];
}

export interface ShownReply {
  element: HTMLElement;
  id: string | undefined;
  /** The markers in the nearest message of ours above it. */
  follows: string[];
}

/** The part of the chat that is mounted, at one moment. */
export class Transcript {
  readonly messages: OwnMessage[];
  readonly replies: ShownReply[];

  constructor(site: Site, composer: HTMLElement | undefined) {
    this.messages = findMessages(site, composer);
    const elements = outermost(document, site.selectors.reply);
    let next = 0;
    let follows: string[] = [];
    this.replies = elements.map((element) => {
      const first = next;
      while (precedes(this.messages[next]?.node, element)) next++;
      if (next > first) follows = this.messages.slice(first, next).flatMap(({ markers }) => markers);
      return { element, id: idOf(site, element), follows };
    });
  }

  get isEmpty(): boolean {
    return this.messages.length === 0 && this.replies.length === 0;
  }

  shows(marker: string | null | undefined): boolean {
    return !!marker && this.messages.some(({ markers }) => markers.includes(marker));
  }

  answerTo(marker: string): ShownReply | undefined {
    return this.replies.findLast(({ follows }) => follows.includes(marker));
  }
}

/** The matches of `selector` that are not inside another. */
export function outermost(root: ParentNode, selector: string): HTMLElement[] {
  const found: HTMLElement[] = [];
  for (const element of root.querySelectorAll<HTMLElement>(selector)) {
    if (!found.at(-1)?.contains(element)) found.push(element);
  }
  return found;
}

function findMessages(site: Site, composer: HTMLElement | undefined): OwnMessage[] {
  // A textarea often has a hidden copy of its text beside it, to measure its height.
  const unsent = composer instanceof HTMLTextAreaElement ? composer.parentElement : composer;
  const elsewhere = `${site.selectors.reply}, textarea, [contenteditable="true"], script, nav`;
  const found = document.evaluate(MARKED_TEXT, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index) as Text)
    .filter((node) => !unsent?.contains(node) && !node.parentElement?.closest(elsewhere))
    .map((node) => ({ node, markers: markersIn(node.data) }))
    .filter(({ markers }) => markers.length > 0);
}

function idOf(site: Site, reply: HTMLElement): string | undefined {
  for (const name of site.replyIdAttributes) {
    const id = reply.getAttribute(name) ?? reply.querySelector(`[${name}]`)?.getAttribute(name);
    if (id) return id;
  }
  return undefined;
}

function precedes(node: Node | undefined, element: Element): boolean {
  return !!node && (node.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
}
