import type { PasteMessage } from "../../generated/engine";
import { ipc } from "../../ipc/commands";
import { asFailure } from "../../ipc/failure";

/** Hands the engine the conversation that release 0.1.0 kept in the window's own storage, if there is one. */
export async function adoptStoredChat(project: string): Promise<void> {
  const key = `paste.${project}`;
  const stored = JSON.parse(localStorage.getItem(key) ?? "null") as { conversation: string; made: PasteMessage } | null;
  try {
    if (stored) await ipc.adoptPaste(stored);
  } catch (thrown) {
    if (asFailure(thrown).code !== "not_found") throw thrown;
  }
  localStorage.removeItem(key);
}
