import { browser } from "wxt/browser";
import type { TabMessage } from "../calls";
import { originsOf, sites } from "../sites";
import { ownOrigins } from "./store";

/** Tells the chat tabs, but for the one that made the change, to read their state again. */
export async function announceChange(except?: number): Promise<void> {
  const url = [...sites, { origins: await ownOrigins.get() }].flatMap(originsOf);
  for (const { id } of await browser.tabs.query({ url })) {
    if (id !== undefined && id !== except) tell(id, "changed");
  }
}

export function tell(tab: number, message: TabMessage): void {
  // A tab that is loading, or is older than the extension, has nobody listening.
  browser.tabs.sendMessage(tab, message).catch(() => undefined);
}

/** Keeps the browser from discarding a tab that is at work, or lets it again. */
export async function keepLoaded(tab: number, keep: boolean): Promise<void> {
  await browser.tabs.update(tab, { autoDiscardable: !keep }).catch(() => undefined);
}

export async function openPopup(): Promise<void> {
  try {
    await browser.action.openPopup();
  } catch {
    await browser.tabs.create({ url: `${location.origin}/popup.html` });
  }
}
