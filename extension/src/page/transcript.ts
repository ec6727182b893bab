import { closedBy, MARKER_OPENINGS, markersIn } from "../loop/markers";
import type { Site } from "../sites/site";
import { framesAround } from "./discover/composer";
import { CODE, discoverReply, THINKING } from "./discover/replies";
import type { Markup } from "./markdown";
import { contains, precedes, textNodesIn } from "./tree";
import { closest, hiddenBy, matchesOf, outermost } from "./visible";

/** A Markdown renderer may put a marker's brackets in text nodes of their own. */
const MARKER_WORDS = MARKER_OPENINGS.map((opening) => opening.slice(1));
/** A site may list a chat under the whole of its first message. */
const NOT_THE_TRANSCRIPT = 'textarea, [contenteditable="true"], nav, [role="navigation"], a[href], option';

export interface OwnMessage {
  node: Text;
  markers: string[];
}

export interface ShownReply {
  element: HTMLElement;
  id: string | undefined;
  /** The markers in the nearest message of ours above it. */
  follows: string[];
  /** How to read it. */
  markup: Markup;
  /** For a reply that no selector found: the rows of the transcript in which its buttons are. */
  rows?: HTMLElement[];
}

interface Remembered {
  reply: ShownReply;
  marker: string;
  address: string;
}

/** The reply that was last discovered. A long one can push our message out of a list that mounts only what is in view. */
let latest: Remembered | undefined;

function isStillMounted(remembered: Remembered | undefined, marker: string): remembered is Remembered {
  return remembered?.marker === marker && remembered.address === location.href && remembered.reply.element.isConnected;
}

/** The part of the chat that is mounted, at one moment. Rival replies are not in it until the user has chosen one. */
export class Transcript {
  readonly messages: OwnMessage[];
  /** Whether the site's selector finds no reply, so that replies are told by their place after our messages. */
  readonly isDiscovered: boolean;
  private readonly selected: ShownReply[];

  constructor(
    private readonly site: Site,
    private readonly composer: HTMLElement | undefined,
  ) {
    const { reply, rivals } = site.selectors;
    const mounted = outermost(document, reply);
    // A site may keep the last chat mounted, hidden. A message alone may be hidden because it is folded.
    const hidden = [...new Set(mounted.map(hiddenBy))];
    const isShown = (node: Node) => !hidden.some((hider) => hider?.contains(node));
    const isRival = (element: Element) => closest(element, rivals) ?? matchesOf(element, rivals)[0];
    this.isDiscovered = mounted.length === 0;
    this.messages = findMessages(site, composer).filter(({ node }) => isShown(node));
    if (this.isDiscovered) this.messages = this.messages.filter(({ node }) => isInView(node));
    this.selected = this.withMessages(mounted.filter((element) => isShown(element) && !isRival(element)));
  }

  get isEmpty(): boolean {
    return this.messages.length === 0 && this.selected.length === 0;
  }

  get replies(): ShownReply[] {
    if (!this.isDiscovered) return this.selected;
    return this.messages.flatMap((message, index) => this.discover(message, this.messages[index + 1]) ?? []);
  }

  shows(marker: string | null | undefined): boolean {
    return !!marker && this.messages.some(({ markers }) => markers.some((it) => (closedBy(it) ?? it) === marker));
  }

  /** The last reply to our latest message, which has `marker`. */
  answerTo(marker: string): ShownReply | undefined {
    if (!this.isDiscovered) return this.selected.findLast(({ follows }) => follows.includes(marker));
    // A model may write markers of its own, so no later one bounds the reply.
    const message = this.messages.findLast((message) => endedMarker(message) === marker);
    if (!message) return isStillMounted(latest, marker) ? latest.reply : undefined;
    const reply = this.discover(message, undefined);
    latest = reply && { reply, marker, address: location.href };
    return reply;
  }

  private withMessages(elements: HTMLElement[]): ShownReply[] {
    let next = 0;
    let follows: string[] = [];
    const comesBefore = (message: OwnMessage | undefined, element: Element) =>
      message && precedes(message.node, element);
    return elements.map((element) => {
      const first = next;
      while (comesBefore(this.messages[next], element)) next++;
      if (next > first) follows = this.messages.slice(first, next).flatMap(({ markers }) => markers);
      return { element, id: idOf(this.site, element), follows, markup: this.site };
    });
  }

  private discover(message: OwnMessage, next: OwnMessage | undefined): ShownReply | undefined {
    const marker = endedMarker(message);
    const reply = marker && discoverReply(message.node, next?.node, this.composer);
    if (!reply) return undefined;
    const { codeBlock, codeHeader, thinking } = this.site.selectors;
    const either = (known: string | undefined, usual: string) => (known ? `${known}, ${usual}` : usual);
    const selectors = { codeBlock: either(codeBlock, CODE), codeHeader, thinking: either(thinking, THINKING) };
    return { ...reply, id: undefined, follows: [marker], markup: { ...this.site, selectors } };
  }
}

/** The marker of the message that ends in this text. Whatever follows any other text of ours may be ours too. */
function endedMarker({ node, markers }: OwnMessage): string | undefined {
  const last = markers.at(-1) ?? "";
  const isWholeResult = markers.length === 1 && node.data.includes("\n## ");
  return closedBy(last) ?? (isWholeResult ? last : undefined);
}

function findMessages(site: Site, composer: HTMLElement | undefined): OwnMessage[] {
  // A textarea often has a hidden copy of its text beside it, to measure its height.
  const unsent = composer instanceof HTMLTextAreaElement ? framesAround(composer)[0] : composer;
  return textNodesIn(document.body)
    .filter(({ data }) => MARKER_WORDS.some((words) => data.includes(words)))
    .filter((node) => !(unsent && contains(unsent, node)))
    .filter(({ parentElement: it }) => !closest(it, NOT_THE_TRANSCRIPT) && !closest(it, site.selectors.reply))
    .map((node) => ({ node, markers: markersAt(node) }))
    .filter(({ markers }) => markers.length > 0);
}

function markersAt(node: Text): string[] {
  const whole = markersIn(node.data);
  return whole.length > 0 ? whole : markersIn(node.parentElement?.closest("p, div")?.textContent ?? "");
}

/** Whether the text is drawn as a message is, and not as a title on one line. A fold of ours may hide it. */
function isInView({ parentElement }: Text): boolean {
  if (!parentElement || getComputedStyle(parentElement).whiteSpace === "nowrap") return false;
  const hider = hiddenBy(parentElement);
  return !hider || hider.previousElementSibling?.localName === "codedrop-fold";
}

function idOf(site: Site, reply: HTMLElement): string | undefined {
  for (const name of site.replyIdAttributes) {
    const id = reply.getAttribute(name) ?? reply.querySelector(`[${name}]`)?.getAttribute(name);
    if (id) return id;
  }
  return undefined;
}
