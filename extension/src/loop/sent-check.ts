import type { Form } from "../preferences";
import { onSent } from "../stream/sent";
import type { Alteration } from "./chat";
import { markersIn } from "./markers";
import type { OpenChat } from "./open-chat";
import { alterationOf } from "./parcel";
import { worker } from "./worker";

/** A message as it went into the composer. */
export interface Typed {
  conversation: string;
  marker: string;
  meant: string;
  typed: string;
  form: Form;
  /** The text of the file that went with it. */
  file: string | undefined;
}

/** Checks that what the page's requests carry is what was put in the composer. */
export class SentCheck {
  /** What the last request with a message of ours showed, for the self-check. */
  verdict: "intact" | "altered" | undefined;
  private watched: (Typed & { isIntact?: boolean }) | undefined;
  private unrecorded: { conversation: string; altered: Alteration | null } | undefined;

  constructor(private readonly wake: () => void) {
    onSent(({ texts }) => this.judge(texts));
  }

  watch(message: Typed | undefined): void {
    this.watched = message;
  }

  /** Stores an alteration with the chat, so that the reply to the altered message changes no file. */
  async record(openChat: OpenChat): Promise<void> {
    const { unrecorded } = this;
    if (unrecorded?.conversation !== openChat.id) return;
    await openChat.change({ altered: unrecorded.altered });
    if (this.unrecorded === unrecorded) this.unrecorded = undefined;
  }

  /** A page may also send a shortened copy, to name the chat, so one intact request outweighs any others. */
  private judge(texts: string[]): void {
    const { watched } = this;
    if (!watched) return;
    const { conversation, marker, meant, typed, form, file } = watched;
    const copies = texts.filter((text) => markersIn(text).includes(marker) && isMessageSized(text, typed));
    if (copies.length === 0) return;
    if (file && texts.some((text) => text.includes(file.trim())))
      void worker.learn({ takesFiles: true }).catch(reportError);
    if (watched.isIntact) return;

    const alterations = copies.map((copy) => alterationOf(meant, typed, copy, form));
    const alteration = alterations.includes(undefined) ? undefined : alterations[0];
    const wasAltered = watched.isIntact === false;
    watched.isIntact = !alteration;
    this.verdict = alteration ? "altered" : "intact";
    if (!alteration && !wasAltered) return;
    this.unrecorded = { conversation, altered: alteration ? { ...alteration, marker, form } : null };
    this.wake();
  }
}

/** An editor's own document format has a string for each line, which says nothing about the message. */
function isMessageSized(text: string, typed: string): boolean {
  return text.trim().includes("\n") || text.length >= typed.length / 2;
}
