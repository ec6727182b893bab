/** Claude.ai's protobuf API: `PerformAction` sends a message, and its reply comes on `StreamTimeline`. */
import { inflated } from "../stream/frames";
import { limitOf, type Limit } from "../stream/limit";
import { ProtoMessage } from "../stream/protobuf";
import type { WireRecord } from "../stream/records";
import { refusalOf, type Refusal } from "../stream/refusal";
import type { Ending, Reply } from "../stream/reply";
import type { Body } from "../stream/signal";
import { UNREADABLE, type Ask, type Reading } from "./decoder";

/** The numbers of the fields that are read, by message. */
const ACTION = { header: 1, send: 2 };
const HEADER = { chatId: 2 };
const SEND = { replyId: 2 };
const FRAME = { event: 1 };
const EVENT = { update: 1, append: 2, error: 3, quota: 4, ack: 5 };
const UPDATE = { replacesAll: 1, messages: 3, groups: 4, blocks: 5, deletedGroups: 11, deletedBlocks: 12 };
const ID = 1;
const MESSAGE = { role: 3, complete: 6, stopReason: 7 };
const GROUP = { messageId: 2, order: 3, style: 4, comparisonId: 14 };
const BLOCK = { groupId: 2, order: 3, complete: 4, text: 9, truncated: 19 };
const QUOTA = { status: 1, resetsAt: 2, words: 4, overageInUse: 5 };
const TIMESTAMP = { seconds: 1 };
const ACK = { failure: 3 };
const FAILURE = { error: 1 };
const ERROR = { type: 1, detail: 2, words: 3, rateLimit: 5 };
const RATE_LIMIT = { waitSeconds: 1 };

const ASSISTANT_ROLE = 2;
const TEXT_STYLE = 1;
const QUOTA_SPENT = 3;
/** By stop reason: the end of the turn, a refusal and a stop sequence. Any other is a cut-off. */
const ENDINGS: Partial<Record<number, Ending>> = { 1: "complete", 4: "filtered", 5: "complete" };

/** The page chooses the reply's id itself. Actions other than sending, such as Stop, ask for nothing. */
export function askOfAction(body: Body): Ask | undefined {
  const bytes = body instanceof Uint8Array ? inflated(body) : undefined;
  const action = bytes && ProtoMessage.parse(bytes);
  const replyId = action?.message(ACTION.send)?.text(SEND.replyId);
  if (!replyId) return undefined;
  return { kind: "new", chatId: action?.message(ACTION.header)?.text(HEADER.chatId) || undefined, channelKey: replyId };
}

/** Adds a block to a reply's text. A fence at the start of a later block must still start a line. */
export function withBlock(text: string, block: string): string {
  return text && !text.endsWith("\n") ? `${text}\n\n${block}` : text + block;
}

/** The chat's messages, their groups and the groups' blocks, each replaced by id. Text deltas are not needed. */
export class TimelineReading implements Reading {
  private readonly messages = new Map<string, ProtoMessage>();
  private readonly groups = new Map<string, ProtoMessage>();
  private readonly blocks = new Map<string, ProtoMessage>();
  private limit: Limit | undefined;
  private refusal: Refusal | undefined;

  /** Without the reply's id, the last reply is read. */
  constructor(private readonly replyId: string | undefined) {}

  get usesChannel(): boolean {
    return this.replyId !== undefined;
  }

  get isOver(): boolean {
    return this.usesChannel && (!!this.refusal || !!this.message?.number(MESSAGE.complete));
  }

  take({ bytes }: WireRecord): boolean {
    const event = bytes && ProtoMessage.parse(bytes)?.message(FRAME.event);
    if (!event) return false;
    const update = event.message(EVENT.update);
    const quota = event.message(EVENT.quota);
    const error = event.message(EVENT.error) ?? event.message(EVENT.ack)?.message(ACK.failure)?.message(FAILURE.error);
    if (update) this.takeUpdate(update);
    if (quota) this.limit = limitIn(quota);
    if (error) this.refusal = refusalIn(error);
    // Heartbeats and snapshots of older replies go on whether or not this one comes.
    return !!(this.limit ?? error) || (!!this.message && !!(update ?? event.message(EVENT.append)));
  }

  reply(): Reply {
    const { message, limit, refusal } = this;
    const groups = message ? this.textGroupsOf(message) : [];
    const rivals = groups.filter((group) => group.text(GROUP.comparisonId));
    const blocks = groups.filter((group) => !rivals.includes(group, 1)).flatMap((group) => this.blocksOf(group));
    const text = blocks.map((block) => block.text(BLOCK.text)).reduce(withBlock, "");
    const reply: Reply = message
      ? { id: message.text(ID), text, ending: endingOf(message, blocks) }
      : { ...UNREADABLE };
    if (rivals.length > 1) reply.hasRivals = true;
    if (text !== "") return { ...reply, limit: limit ?? refusal?.limit };
    return { ...reply, ...refusal, ...(limit && { ending: "limit", limit }) };
  }

  private get message(): ProtoMessage | undefined {
    if (this.replyId !== undefined) return this.messages.get(this.replyId);
    return [...this.messages.values()].findLast((message) => message.number(MESSAGE.role) === ASSISTANT_ROLE);
  }

  private takeUpdate(update: ProtoMessage): void {
    const tables = [
      [this.messages, UPDATE.messages],
      [this.groups, UPDATE.groups],
      [this.blocks, UPDATE.blocks],
    ] as const;
    for (const [table, field] of tables) {
      if (update.number(UPDATE.replacesAll)) table.clear();
      for (const record of update.messages(field)) table.set(record.text(ID), record);
    }
    for (const id of update.texts(UPDATE.deletedGroups)) this.groups.delete(id);
    for (const id of update.texts(UPDATE.deletedBlocks)) this.blocks.delete(id);
  }

  private textGroupsOf(message: ProtoMessage): ProtoMessage[] {
    return [...this.groups.values()]
      .filter((group) => group.text(GROUP.messageId) === message.text(ID) && group.number(GROUP.style) === TEXT_STYLE)
      .sort((a, b) => a.number(GROUP.order) - b.number(GROUP.order));
  }

  private blocksOf(group: ProtoMessage): ProtoMessage[] {
    return [...this.blocks.values()]
      .filter((block) => block.text(BLOCK.groupId) === group.text(ID))
      .sort((a, b) => a.number(BLOCK.order) - b.number(BLOCK.order));
  }
}

function endingOf(message: ProtoMessage, blocks: ProtoMessage[]): Ending {
  if (!message.number(MESSAGE.complete)) return "dropped";
  const ending = ENDINGS[message.number(MESSAGE.stopReason)] ?? "cutOff";
  if (ending !== "complete") return ending;
  if (blocks.some((block) => block.number(BLOCK.truncated))) return "cutOff";
  // Only a complete block is known to hold all of its text. Without those, the page has more than was read here.
  const isWhole =
    blocks.some((block) => block.text(BLOCK.text)) && blocks.every((block) => block.number(BLOCK.complete));
  return isWhole ? "complete" : "unreadable";
}

function limitIn(quota: ProtoMessage): Limit | undefined {
  if (quota.number(QUOTA.status) !== QUOTA_SPENT || quota.number(QUOTA.overageInUse)) return undefined;
  const until = (quota.message(QUOTA.resetsAt)?.number(TIMESTAMP.seconds) ?? 0) * 1000;
  return limitOf("quota", quota.text(QUOTA.words) || "exceeded_limit", until);
}

function refusalIn(error: ProtoMessage): Refusal {
  return refusalOf({
    message: error.text(ERROR.words),
    detail: error.text(ERROR.detail),
    code: error.text(ERROR.type),
    retry_after: error.message(ERROR.rateLimit)?.number(RATE_LIMIT.waitSeconds),
  });
}
