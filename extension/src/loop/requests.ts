/** Puts the user's later requests in a chat's outbox: one that was just typed, or those that the engine has queued. */
import type { Outgoing } from "../generated/bridge";
import { queued, type ChatChange, type Outbox } from "./chat";
import { newRequestMarker } from "./markers";
import type { OpenChat } from "./open-chat";
import { worker } from "./worker";

const MAX_WORDS_KEPT = 50;

/** The change that lifts a pause, because the user has told the chat to go on. */
export function goOn({ turns }: OpenChat): ChatChange {
  return { pause: null, attendedAt: turns.length, resumedAt: turns.length };
}

/** Queues a message of the user's. A result that is still to be delivered goes with it, in front. */
export async function enqueue(
  openChat: OpenChat,
  { message, receipt }: Partial<Outgoing>,
  from: Partial<Outbox> = {},
): Promise<void> {
  const result = openChat.undelivered;
  const marker = newRequestMarker();
  const text = [result?.message, message, marker].filter(Boolean).join("\n\n");
  const outbox = queued(marker, text, { ...from, receipt: receipt ?? undefined, turn: result?.id ?? null });
  await openChat.lead({ ...goOn(openChat), outbox, inbox: null, fault: null });
}

/** Makes a message of the queued requests that no result has taken along, if there are any. */
export async function enqueueQueued(openChat: OpenChat): Promise<void> {
  if (!openChat.queued?.length || !openChat.hasNews) return;
  const outgoing = await worker.queuedMessage(openChat.id);
  if (!outgoing) return void (openChat.hasNews = false);
  if (!openChat.hasWorkLeft) await openChat.change({ messages: 0 });
  const words = openChat.queued.map(({ request }) => request).join("\n\n");
  await enqueue(openChat, outgoing, { fromQueue: { words, after: openChat.last?.id ?? "" } });
}

/** Whether a message of queued requests must not go, since a newer turn's result may carry them. */
export function isOutdated({ chat: { outbox }, last }: OpenChat): boolean {
  return outbox?.state === "queued" && !!outbox.fromQueue && outbox.fromQueue.after !== (last?.id ?? "");
}

/** The chat's `words`, with those of a message that is about to be sent. */
export function wordsWith({ chat, queued = [] }: OpenChat, outbox: Outbox): ChatChange["words"] {
  const carried = queued.map(({ request }) => request).filter((request) => outbox.text.includes(request));
  const words = outbox.fromQueue?.words ?? [...carried, outbox.draft].filter(Boolean).join("\n\n");
  if (!words || !chat.introduced) return chat.words;
  return Object.fromEntries([...Object.entries(chat.words ?? {}), [outbox.marker, words]].slice(-MAX_WORDS_KEPT));
}
