import { browser } from "wxt/browser";
import type { TabMessage } from "../calls";
import { originsOf, sites } from "../sites";

/** Tells the chat tabs, but for the one that made the change, to read their state again. */
export async function announceChange(except?: number): Promise<void> {
  for (const { id } of await browser.tabs.query({ url: sites.flatMap(originsOf) })) {
    if (id !== undefined && id !== except) tell(id, "changed");
  }
}

export function tell(tab: number, message: TabMessage): void {
  // A tab that is loading, or is older than the extension, has nobody listening.
  browser.tabs.sendMessage(tab, message).catch(() => undefined);
}

export async function openPopup(): Promise<void> {
  try {
    await browser.action.openPopup();
  } catch {
    await browser.tabs.create({ url: `${location.origin}/popup.html` });
  }
}
