import { MARKER_OPENINGS, markersIn } from "../loop/markers";
import type { Site } from "../sites/site";
import { closest, hiddenBy, matchesOf, outermost } from "./visible";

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

/** The part of the chat that is mounted, at one moment. Rival replies are not in it until the user has chosen one. */
export class Transcript {
  readonly messages: OwnMessage[];
  readonly replies: ShownReply[];

  constructor(site: Site, composer: HTMLElement | undefined) {
    const { reply, rivals } = site.selectors;
    const mounted = outermost(document, reply);
    // A site may keep the last chat mounted, hidden. A message alone may be hidden because it is folded.
    const hidden = [...new Set(mounted.map(hiddenBy))];
    const isShown = (node: Node) => !hidden.some((hider) => hider?.contains(node));
    const isRival = (element: Element) => closest(element, rivals) ?? matchesOf(element, rivals)[0];
    this.messages = findMessages(site, composer).filter(({ node }) => isShown(node));
    const elements = mounted.filter((element) => isShown(element) && !isRival(element));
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

function findMessages(site: Site, composer: HTMLElement | undefined): OwnMessage[] {
  // A textarea often has a hidden copy of its text beside it, to measure its height.
  const unsent = composer instanceof HTMLTextAreaElement ? composer.parentElement : composer;
  const isElsewhere = ({ parentElement }: Text) =>
    closest(parentElement, 'textarea, [contenteditable="true"], script, nav') ??
    closest(parentElement, site.selectors.reply);
  const found = document.evaluate(MARKED_TEXT, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index) as Text)
    .filter((node) => !unsent?.contains(node) && !isElsewhere(node))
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
