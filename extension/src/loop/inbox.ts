import { Failure } from "../failure";
import { isOk } from "./pauses";
import type { OpenChat } from "./open-chat";
import { worker } from "./worker";

/** Hands the stored reply to the engine, which runs it unless it knows its id. It stays stored until that worked. */
export async function submit(openChat: OpenChat): Promise<void> {
  const { inbox, altered, sent } = openChat.chat;
  if (!inbox) return;
  try {
    // The model answered file text that the site had altered, so it may read but not change anything.
    const isMisled = !!altered && altered.marker === sent?.marker && altered.blocks.length > 0;
    const turn = await worker.submit(openChat.id, { ...inbox, ...(isMisled && { whole: false, altered: true }) });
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
