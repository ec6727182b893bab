import { attach, isAttached } from "../page/attach";
import { mayHoldCodeBlocks, typeable } from "../page/composer";
import type { Transcript } from "../page/transcript";
import { nothingLearned, type Form, type Learned } from "../preferences";
import type { Site } from "../sites/site";
import type { Outbox } from "./chat";
import { openingMarker, randomName, resultMarker } from "./markers";
import type { OpenChat } from "./open-chat";
import * as parcel from "./parcel";
import type { Typed } from "./sent-check";
import { worker } from "./worker";

const UPLOAD_TIMEOUT_MS = 15_000;
/** A site may show a file for a moment and then turn it down. */
const UPLOAD_SETTLE_MS = 1000;
const MAX_FILE_CHARS = 200_000;

interface Upload {
  marker: string;
  name: string;
  text: string;
  startedAt: number;
}

/** Makes a queued message ready for the composer: adds what must go with it, and chooses its form. */
export class Packer {
  learned: Learned = nothingLearned;
  private upload: Upload | undefined;
  /** The page had no place for a file, or did not take one, so it gets no more until it is loaded again. */
  private refusesFiles = false;

  constructor(private readonly site: Site) {}

  /** Gives nothing while a file is uploading. */
  async pack(
    openChat: OpenChat,
    outbox: Outbox,
    composer: HTMLElement,
    transcript: Transcript,
  ): Promise<Typed | undefined> {
    const { marker } = outbox;
    const { altered, restart } = openChat.chat;
    if (altered && altered.form === this.learned.form) await this.giveUpForm(composer, altered.onlySpaces);
    const isRestart = openChat.isLost && marker !== openingMarker(openChat.id);
    const additions = [
      altered?.marker !== marker && !!altered && parcel.correctionOf(altered),
      isRestart && !!restart && parcel.restartNote(restart.opening.replace(openingMarker(openChat.id), "")),
    ];
    const complete = (text: string) => typeable(parcel.extended(text, marker, additions, transcript.isDiscovered));
    const fitted = complete(outbox.text);
    const message = { conversation: openChat.id, marker, meant: fitted, file: undefined };
    if (composer instanceof HTMLInputElement) {
      return { ...message, typed: parcel.inOneLine(fitted, marker), form: this.learned.form };
    }

    const uncut = marker === resultMarker(outbox.turn ?? "") ? openChat.undelivered?.full_message : undefined;
    const file = this.fileFor(fitted, uncut ? complete(uncut) : undefined);
    const upload = file && this.attach(openChat, marker, file, composer);
    if (upload === "waiting") return undefined;
    if (upload && this.takesFiles) {
      const note = parcel.coverNote(marker, upload.name, outbox.draft);
      const typed = parcel.extended(note, marker, [], transcript.isDiscovered);
      return { ...message, meant: typed, typed, form: "file", file: upload.text };
    }
    // An unknown site may store a file without showing it to the model, so the fitted text goes as well.
    const meant = parcel.extended(fitted, marker, [!!upload && parcel.fullTextNote(upload.name)]);
    const form: Form = this.learned.form === "file" ? "encoded" : this.learned.form;
    return {
      ...message,
      meant,
      typed: parcel.inForm(meant, marker, form),
      form,
      file: upload ? upload.text : undefined,
    };
  }

  /** Moves on to the next way of sending file text, for good. */
  async giveUpForm(composer: HTMLElement, onlySpaces: boolean): Promise<void> {
    const possible = { code: mayHoldCodeBlocks(composer), file: this.takesFiles, spaces: onlySpaces };
    this.learned = { ...this.learned, form: parcel.formAfter(this.learned.form, possible) };
    await worker.learn({ form: this.learned.form });
  }

  /** The message has gone, and its file with it. */
  forgetUpload(): void {
    this.upload = undefined;
  }

  private get takesFiles(): boolean {
    return !this.refusesFiles && (!!this.site.attachment || this.learned.takesFiles);
  }

  /** The text to attach, if any. `uncut` is there only for a result that was cut to fit. */
  private fileFor(fitted: string, uncut: string | undefined): string | undefined {
    const { afterChars = fitted.length, maxChars = MAX_FILE_CHARS } = this.site.attachment ?? {};
    const longest = uncut && uncut.length <= maxChars ? uncut : fitted;
    const isResult = fitted.startsWith("[Tool Result]");
    const mustSurvive = this.learned.form === "file" && parcel.hasBlocks(fitted);
    return mustSurvive || (isResult && longest.length > afterChars && longest.length <= maxChars) ? longest : undefined;
  }

  private attach(
    openChat: OpenChat,
    marker: string,
    text: string,
    composer: HTMLElement,
  ): Upload | "waiting" | undefined {
    if (this.refusesFiles) return undefined;
    if (this.upload?.marker !== marker) {
      const name = `cd${randomName()}.txt`;
      this.refusesFiles = !attach(new File([text], name, { type: "text/plain" }), composer, this.site);
      if (this.refusesFiles) return undefined;
      this.upload = { marker, name, text, startedAt: Date.now() };
    }
    const { name, startedAt } = this.upload;
    const attached = isAttached(name, composer);
    if (openChat.unchangedFor("upload", `${name}${attached}`) >= UPLOAD_SETTLE_MS && attached) return this.upload;
    this.refusesFiles = !attached && Date.now() - startedAt > UPLOAD_TIMEOUT_MS;
    return this.refusesFiles ? undefined : "waiting";
  }
}
