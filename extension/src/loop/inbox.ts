import { Failure } from "../failure";
import { isOk } from "./pauses";
import type { OpenChat } from "./open-chat";
import { worker } from "./worker";

/** Hands the stored reply to the engine, which runs it unless it knows its id. It stays stored until that worked. */
export async function submit(openChat: OpenChat): Promise<void> {
  const { inbox } = openChat.chat;
  if (!inbox) return;
  try {
    const turn = await worker.submit(openChat.id, inbox);
    openChat.witness(turn);
    await openChat.change({ inbox: null, partialTurn: inbox.whole === false ? turn.id : null });
  } catch (error) {
    const { code } = Failure.from(error);
    if (code !== "too_large" && code !== "invalid") throw error;
    await openChat.change({ inbox: null, fault: "rejected" });
  }
}

/** Whether the last turn was read from code blocks that may be cut short, and something in it did not run. */
export function wasPartial({ chat, last }: OpenChat): boolean {
  return !!last && last.id === chat.partialTurn && !last.results.every(isOk);
}

/** A short name for `text`, for the id of a reply that has none. */
export async function fingerprint(text: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return new DataView(digest).getBigUint64(0).toString(16);
}
