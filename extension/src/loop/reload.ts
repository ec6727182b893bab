/** Takes up the work on a page that keeps no reply, or no chat at all, through a reload. */
import type { Controls } from "../page/controls";
import { queued, type Outbox } from "./chat";
import { wasReloaded } from "./locate";
import { newRequestMarker } from "./markers";
import type { OpenChat } from "./open-chat";
import { ASK_AGAIN } from "./parcel";

/** How long a reloaded page must lack something, for it to count as lost. */
const LOST_AFTER_MS = 5000;
/** A reload long after a message was sent has interrupted nothing. */
const MAX_REPLY_MS = 600_000;

/** Queues the last message of a chat that was wiped from the page. Gives whether `outbox` is ready to be sent. */
export async function restartChat(
  openChat: OpenChat,
  outbox: Outbox | undefined,
  controls: Controls,
): Promise<boolean> {
  const { unanswered } = openChat;
  const { restart } = openChat.chat;
  const again = outbox ?? (unanswered && restart && queued(unanswered, restart.last));
  if (!again) {
    await openChat.change({ restart: null });
    return false;
  }
  if (openChat.unchangedFor("lost chat", String(!!controls.composer())) < LOST_AFTER_MS) return false;
  if (outbox?.state === "queued" || (outbox && openChat.placed === outbox.marker)) return true;
  await openChat.change({ outbox: { ...again, state: "queued" } });
  return false;
}

/** Whether this tab was reloaded while the reply to the chat's last message may have been on its way. */
export function wasInterrupted({ chat }: OpenChat, tab: number): boolean {
  const sentBefore = performance.timeOrigin - (chat.sent?.at ?? 0);
  return wasReloaded() && chat.tab === tab && sentBefore > 0 && sentBefore < MAX_REPLY_MS;
}

/** Asks for a reply again, once the page has gone on showing no whole one. The model has our message already. */
export async function askAgain(openChat: OpenChat, shown: string): Promise<void> {
  if (openChat.unchangedFor("lost reply", shown) < LOST_AFTER_MS) return;
  const marker = newRequestMarker();
  await openChat.change({ outbox: queued(marker, `${ASK_AGAIN}\n\n${marker}`) });
}
