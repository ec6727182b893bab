import { browser } from "wxt/browser";
import { remote, type TabMessage } from "../calls";
import type { SelfCheck } from "../loop/self-check";
import type { Connection, PopupApi } from "../worker/popup-api";
import type { SiteChoice } from "../worker/sites";

const worker = remote<PopupApi>();

export interface CheckedTab {
  id: number;
  origin: string;
  site: Omit<SiteChoice, "isOn">;
  isOn: boolean;
  /** The user has pointed at something on this site, or imported a file for it. */
  isTaught: boolean;
  /** Missing if the content script is not in the tab. */
  check: SelfCheck | undefined;
}

/** Checks the active tab. Where the popup is itself open as a tab, it checks the web page that was used last. */
export async function checkTab(choices: SiteChoice[]): Promise<CheckedTab | undefined> {
  const isTab = (await browser.tabs.getCurrent()) !== undefined;
  const tabs = await browser.tabs.query(isTab ? {} : { active: true, currentWindow: true });
  const pages = tabs.filter(({ url }) => /^https?:/.test(url ?? ""));
  const [tab] = pages.sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0));
  if (!tab?.url || tab.id === undefined) return undefined;
  const { origin } = new URL(tab.url);
  const { site, isTaught } = await worker.siteAt(origin);
  // A bundled site that is not among the choices is always on.
  const isOn = choices.find(({ id }) => id === site.id)?.isOn ?? site.id !== origin;
  const check = await browser.tabs.sendMessage(tab.id, "selfCheck" satisfies TabMessage).catch(() => undefined);
  return { id: tab.id, origin, site, isOn, isTaught, check };
}

export function report(check: SelfCheck, { failure, version }: Connection): string {
  const facts = {
    extension: browser.runtime.getManifest().version,
    browser: navigator.userAgent,
    app: version,
    bridge: failure?.code ?? "found",
    ...check,
    // A site that is not bundled is named by its address, which may be private.
    site: URL.canParse(check.site) ? "other" : check.site,
  };
  return JSON.stringify(facts, null, 2);
}
