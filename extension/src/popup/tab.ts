import { browser } from "wxt/browser";
import type { TabMessage } from "../calls";
import type { SelfCheck } from "../loop/self-check";
import { originsOf, siteAt, sites } from "../sites";
import type { Connection } from "../worker/popup-api";

export interface CheckedTab {
  id: number;
  siteName: string;
  /** Missing if the content script is not in the tab. */
  check: SelfCheck | undefined;
}

/** Checks the active tab. Where the popup is itself open as a tab, it checks the chat tab used last. */
export async function checkTab(): Promise<CheckedTab | undefined> {
  const isTab = (await browser.tabs.getCurrent()) !== undefined;
  const tabs = await browser.tabs.query(
    isTab ? { url: sites.flatMap(originsOf) } : { active: true, currentWindow: true },
  );
  const [tab] = tabs.sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0));
  const site = siteAt(tab?.url);
  if (!site || tab?.id === undefined) return undefined;
  const check = await browser.tabs.sendMessage(tab.id, "selfCheck" satisfies TabMessage).catch(() => undefined);
  return { id: tab.id, siteName: site.name, check };
}

export function report(check: SelfCheck, { failure, version }: Connection): string {
  const facts = {
    extension: browser.runtime.getManifest().version,
    browser: navigator.userAgent,
    app: version,
    bridge: failure?.code ?? "found",
    ...check,
  };
  return JSON.stringify(facts, null, 2);
}
