import { endsInsideBlock } from "../fences";
import type { Controls } from "../page/controls";
import { copyReply, firstFrom, hasCopyButton, type Copied } from "../page/copy";
import { codeBlocksOf, offersContinue, readCode, readReply, type RenderedReply } from "../page/markdown";
import type { ShownReply, Transcript } from "../page/transcript";
import { isOurs } from "../page/tree";
import type { Typing } from "../page/typing";
import type { Site } from "../sites/site";
import { answerAgain } from "./markers";
import type { OpenChat } from "./open-chat";
import { hasBlocks } from "./parcel";
import type { StatusKind } from "./status";
import { sleep } from "./worker";

/** How long a reply must stay the same. A site's writing flag can drop for 2 seconds in the middle of one. */
const SETTLE_MS = 3000;
const NOT_FOUND_AFTER_MS = 6000;
/** How long a reply's buttons may take to appear, on a page whose replies have them. */
const BUTTONS_TIMEOUT_MS = 15_000;
/** Writing that starts this soon after the user did something is a reply that they asked for. */
const ASKED_WITHIN_MS = 10_000;

/** The reply that has been dealt with, as the page showed it. */
interface Handled {
  marker: string;
  element: HTMLElement | undefined;
  /** Its code, or its text if it has none. */
  code: string;
  /** When the user last clicked or pressed Enter in the page since then. */
  userActedAt?: number;
}

/**
 * Takes the reply to our last message from the page, when no stream brought it: by its Copy button if it can, and
 * otherwise from what is drawn. Neither tells of a cut-off, so a reply counts as whole only if this page saw the site
 * start writing it and stop.
 */
export class PageRoute {
  /** The marker of the last message that was placed, and of the last whose reply was seen being written. */
  private awaited: string | undefined;
  private seenWriting: string | undefined;
  private seenFaulted: string | undefined;
  private handled: Handled | undefined;
  /** What a further reply to the same message will answer, once one is on its way. */
  private further: string | undefined;
  private submitted: string | undefined;
  private copied: { drawn: string; reply: Copied | undefined } | undefined;
  /** Whether this page has ever been seen writing, been read, and given a reply by a Copy button. */
  hasSeenWriting = false;
  hasRead = false;
  hasCopied = false;

  constructor(
    private readonly site: Site,
    private readonly controls: Controls,
    private readonly typing: Typing,
  ) {}

  /** A message with `marker` is about to be sent. */
  expect(marker: string): void {
    this.awaited = marker;
    this.seenWriting = undefined;
    this.handled = undefined;
    this.further = undefined;
  }

  /** Looks for the start of a reply. A short one can begin and end between two steps of the loop. */
  noticeWriting(): void {
    const asked = Date.now() - (this.handled?.userActedAt ?? 0) < ASKED_WITHIN_MS;
    const marker = asked && !this.further ? this.handled?.marker : this.awaited;
    if (!marker || !this.controls.isWriting()) return;
    if (asked) this.further ??= answerAgain(marker);
    this.seenWriting = marker;
    this.hasSeenWriting = true;
    this.awaited = undefined;
  }

  /** The user clicked or pressed Enter while the reply to `marker` was dealt with. They may be asking for another. */
  noticeUser(marker: string, transcript: Transcript): void {
    if (this.further || this.controls.isWriting()) return;
    this.awaited = undefined;
    this.handled = { ...handledAs(marker, transcript.answerTo(marker)), userActedAt: Date.now() };
  }

  /** Whether a further reply to `marker` has come or is coming: one that the user asked for, or the rest of a slow one. */
  hasFurther(openChat: OpenChat, marker: string, read: () => Transcript): boolean {
    const { handled } = this;
    if (handled?.marker !== marker) return false;
    const mayGrow = !this.further && !handled.userActedAt && ranNothing(openChat);
    const code = mayGrow && handledAs(marker, read().answerTo(marker)).code;
    if (code && code !== handled.code && code.startsWith(handled.code.trimEnd())) this.further = answerAgain(marker);
    return this.further !== undefined;
  }

  /** Lifts the chat's fault when the page starts writing again, as it does for Continue and Regenerate. */
  async noticeRetry(openChat: OpenChat): Promise<void> {
    const marker = openChat.unanswered ?? this.further;
    if (!this.controls.isWriting()) this.seenFaulted = marker;
    else if (marker && this.seenFaulted === marker) {
      this.seenFaulted = undefined;
      await openChat.change({ fault: null });
    }
  }

  /** Puts the reply in the chat's inbox once it is finished. */
  async read(openChat: OpenChat, marker: string, transcript: Transcript): Promise<StatusKind> {
    const writing = this.controls.isWriting();
    const mustChoose = this.controls.showsRivals() || (openChat.rivalled === marker && !this.controls.composer());
    if (mustChoose && !writing) return "rivals";
    const reply = writing ? undefined : transcript.answerTo(marker);
    const drawn = reply && drawnText(reply);
    const quietFor = openChat.unchangedFor("reply", `${marker}${writing}${document.hidden}${drawn?.text}`);
    if (writing) {
      this.seenWriting = marker;
      this.hasSeenWriting = true;
      return "replying";
    }
    if (!reply || !drawn?.text) {
      if (quietFor < NOT_FOUND_AFTER_MS) return "awaitingReply";
      if (openChat.unanswered) return document.hidden ? "hidden" : "replyNotFound";
      return this.passOver(marker, reply);
    }
    if (quietFor < (this.lacksButtons(reply) ? BUTTONS_TIMEOUT_MS : SETTLE_MS) || this.typing.active) return "replying";
    if (offersContinue(reply.element)) return "cutOff";
    const isFurther = !openChat.unanswered;
    if (isFurther && !this.isNew(openChat, reply)) return this.passOver(marker, reply);

    const copied = await this.copy(reply, drawn.text);
    const isUnclosed = endsInsideBlock((copied ?? drawn).text);
    // A hidden tab may stop drawing half way, and look finished.
    if (document.hidden && (isUnclosed || !hasBlocks(copied?.text ?? ""))) return "hidden";
    if (isUnclosed) return "cutOff";
    const isExact = copied?.agrees && this.seenWriting === marker && !document.hidden;
    // An editor draws more of a block as it is scrolled, which makes no new reply.
    const isSame = isFurther && reply.element === this.handled?.element && copied && copied.text === this.submitted;
    if (isSame) return this.passOver(marker, reply);
    const answers = (isFurther && this.further) || marker;
    const content = copied ? { text: copied.text } : drawn;
    const reply_id = reply.id ?? `answer:${answers}`;
    await openChat.change({ inbox: { ...content, source: isExact ? "copy" : "page", reply_id, answers } });
    this.submitted = content.text;
    this.hasRead = true;
    return this.passOver(marker, reply);
  }

  /** Notes the reply as dealt with. */
  private passOver(marker: string, reply: ShownReply | undefined): StatusKind {
    this.handled = handledAs(marker, reply);
    this.awaited = undefined;
    this.further = undefined;
    return "replying";
  }

  /** A reply that only goes on from calls that have run must not run them again. */
  private isNew(openChat: OpenChat, reply: ShownReply): boolean {
    const { element, code = "", userActedAt } = this.handled ?? {};
    if (!userActedAt) return ranNothing(openChat);
    if (element?.isConnected && !element.contains(reply.element) && !reply.element.contains(element)) return true;
    const now = handledAs("", reply).code;
    return ranNothing(openChat) || code === "" ? now !== code : !now.startsWith(code);
  }

  private lacksButtons(reply: ShownReply): boolean {
    const { selectors } = this.site;
    if (selectors.finished) return !firstFrom(reply, selectors.finished);
    return this.hasCopied && !hasCopyButton(reply, selectors);
  }

  /** Presses Copy once for each state of the reply. */
  private async copy(reply: ShownReply, drawnText: string): Promise<Copied | undefined> {
    const { selectors } = this.site;
    const drawn = JSON.stringify([reply.follows, this.further, selectors.copy, document.hidden, drawnText]);
    if (this.copied?.drawn !== drawn) this.copied = { drawn, reply: await copyReply(reply, selectors, sleep) };
    this.hasCopied ||= this.copied.reply !== undefined;
    return this.copied.reply;
  }
}

/** Whether the last reply has had no effect so far, so that a fuller one may take its place. */
function ranNothing({ last }: OpenChat): boolean {
  return !!last && last.results.length === 0 && last.state !== "running";
}

function drawnText({ element, markup, rows }: ShownReply): RenderedReply {
  // Some simple pages show the model's Markdown as it is.
  const isUnrendered =
    rows && [...element.children].every(isOurs) && getComputedStyle(element).whiteSpace.startsWith("pre");
  return isUnrendered && element.localName !== "code"
    ? { text: element.textContent, whole: true }
    : readReply(element, markup);
}

function handledAs(marker: string, reply: ShownReply | undefined): Handled {
  const blocks = reply ? codeBlocksOf(reply.element, reply.markup).map((block) => readCode(block, reply.markup)) : [];
  const code = blocks.map(({ source }) => `${source}\n`).join("");
  return { marker, element: reply?.element, code: code || (reply ? drawnText(reply).text : "") };
}
