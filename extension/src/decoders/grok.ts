import { at, parseJson, textAt } from "../stream/json";
import type { WireRecord } from "../stream/records";
import { refusalOf, type Refusal } from "../stream/refusal";
import type { Ending, Reply } from "../stream/reply";
import { markedTexts } from "../stream/sent";
import { anyOf, UNREADABLE, type Decoder, type Reading, type RecordSource } from "./decoder";

const SOCKET = /^\/ws\/mgw\b/;
const REST = /^\/rest\/app-chat\/conversations\/(?:new|([^/]+)\/responses)$/;
const ASKING_EVENTS: unknown[] = ["conversation.item.create", "response.create"];
const ANSWER_CHANNEL = "CHANNEL_ASSISTANT_RESPONSE";
const CITATION = /<grok:render\b[^>]*>(?:(?!<grok:render)[^])*?<\/grok:render>/g;

export const grok: Decoder = {
  askOf({ pathname }, body) {
    const rest = REST.exec(pathname);
    if (rest) return { kind: "new", chatId: rest[1] };
    if (!SOCKET.test(pathname) || typeof body !== "string") return undefined;
    const frame = parseJson(body);
    const asks = ASKING_EVENTS.includes(at(frame, "event", "type")) || markedTexts(body).length > 0;
    return asks ? { kind: "new", channelKey: textAt(frame, "session_id") ?? "" } : undefined;
  },
  isChannel: ({ pathname }) => SOCKET.test(pathname),
  read: (ask) => anyOf(new SocketReading(ask?.channelKey), new LinesReading()),
};

interface Candidate {
  id: string | undefined;
  /** The site announced it after the ask. Any other may be the tail of an earlier reply. */
  isAnnounced: boolean;
  /** A page may be sent the text in both forms. */
  chunks: string;
  deltas: string;
  ending?: Ending;
}

/** The events of one session on the socket. A turn has two candidates when the site wants them compared. */
class SocketReading implements Reading {
  private all: Candidate[] = [];
  private refusal: Refusal | undefined;

  constructor(private readonly session: string | undefined) {}

  get usesChannel(): boolean {
    return this.session !== undefined;
  }

  get isOver(): boolean {
    const { candidates } = this;
    return !!this.refusal || (candidates.length > 0 && candidates.every(({ ending }) => ending));
  }

  take({ data }: WireRecord): boolean {
    const session = textAt(data, "session_id");
    if (this.session && session && session !== this.session) return false;
    const event = at(data, "event");
    const id = textAt(event, "response_id") || textAt(event, "response", "id");
    switch (at(event, "type")) {
      case "response.created":
        this.candidate(id).isAnnounced = true;
        return true;
      case "response.chunk":
        if (at(event, "chunk", "text", "channel") !== ANSWER_CHANNEL) return this.all.length > 0;
        this.candidate(id).chunks += textAt(event, "chunk", "text", "text") ?? "";
        return true;
      case "response.output_text.delta":
        this.candidate(id).deltas += textAt(event, "delta") ?? "";
        return true;
      case "response.done":
        return this.takeEnd(id, at(event, "response"));
      case "response.failed":
      case "response.error":
      case "error":
        this.refusal = refusalOf(event);
        return true;
      default:
        return false;
    }
  }

  reply(): Reply {
    const [first, rival] = this.candidates;
    if (!first) return { ...UNREADABLE, ...this.refusal };
    const text = (first.chunks || first.deltas).replace(CITATION, "");
    const ending = first.ending === "complete" && text === "" ? "unreadable" : (first.ending ?? "dropped");
    const refusal = text === "" ? this.refusal : { limit: this.refusal?.limit };
    return { id: first.id, text, ending, ...(rival && { hasRivals: true }), ...refusal };
  }

  private get candidates(): Candidate[] {
    const announced = this.all.filter(({ isAnnounced }) => isAnnounced);
    return announced.length > 0 ? announced : this.all;
  }

  /** The candidate with this id. Where an event or the only candidate has none, they belong together. */
  private find(id: string | undefined): Candidate | undefined {
    const [only, another] = this.candidates;
    const isOnly = !another && (id === undefined || only?.id === undefined);
    return this.all.find((candidate) => candidate.id === id) ?? (isOnly ? only : undefined);
  }

  private candidate(id: string | undefined): Candidate {
    const candidate = this.find(id) ?? { id, isAnnounced: false, chunks: "", deltas: "" };
    if (!this.all.includes(candidate)) this.all.push(candidate);
    return candidate;
  }

  private takeEnd(id: string | undefined, response: unknown): boolean {
    const status = at(response, "status");
    const candidate = this.find(id);
    if (status === "failed") this.refusal = refusalOf(response);
    if (candidate) candidate.ending = status === "completed" ? "complete" : "cutOff";
    return !!(candidate ?? this.refusal);
  }
}

/** The lines of JSON in which the older page gets a reply: tokens, and then the whole message. */
class LinesReading implements Reading {
  readonly isOver = false;
  readonly usesChannel = false;
  private readonly replies = new Map<string | undefined, Reply>();
  private chatId: string | undefined;
  private refusal: Refusal | undefined;

  take({ data }: WireRecord, source: RecordSource): boolean {
    const error = at(data, "error");
    const result = at(data, "result", "response") ?? at(data, "result");
    if (source === "channel" || !(error ?? result)) return false;
    if (error) this.refusal = refusalOf(error);
    this.chatId ??= textAt(result, "conversation", "conversationId");

    const whole = at(result, "modelResponse");
    const id = textAt(whole ?? result, "responseId");
    const token = textAt(result, "token");
    if (whole) {
      const ending = at(whole, "partial") ? "cutOff" : "complete";
      this.replies.set(id, { id, text: textAt(whole, "message") ?? "", ending });
    } else if (token !== undefined) {
      const reply = this.replies.get(id) ?? { id, text: "", ending: "dropped" };
      const isAnswer = !at(result, "isThinking") && (at(result, "messageTag") ?? "final") === "final";
      if (isAnswer && reply.ending === "dropped") reply.text += token;
      this.replies.set(id, reply);
    }
    return true;
  }

  reply(): Reply {
    const all = [...this.replies.values()];
    const ended = all.filter(({ ending }) => ending !== "dropped");
    const { text, ...reply } = ended[0] ?? all[0] ?? UNREADABLE;
    return {
      ...reply,
      text: text.replace(CITATION, ""),
      chatId: this.chatId,
      ...(ended.length > 1 && { hasRivals: true }),
      ...(text === "" && this.refusal),
    };
  }
}
