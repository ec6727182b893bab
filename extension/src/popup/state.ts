import { writable } from "svelte/store";
import { remote } from "../calls";
import { chooseLanguage } from "../i18n";
import type { Preferences } from "../preferences";
import type { PopupApi, PopupState } from "../worker/popup-api";
import type { SiteChoice } from "../worker/sites";
import { checkTab, type CheckedTab } from "./tab";

const REFRESH_MS = 1000;

export const worker = remote<PopupApi>();

/** The preferences come first, since a bridge that is off can take seconds to say so on Windows. */
export const preferences = writable<Preferences | undefined>();
export const popup = writable<PopupState | undefined>();
export const choices = writable<SiteChoice[]>([]);
export const tab = writable<CheckedTab | undefined>();

let latest = 0;

export async function refresh(): Promise<void> {
  const mine = ++latest;
  const chosen = await worker.preferences();
  const sites = await worker.siteChoices();
  const checked = await checkTab(sites);
  if (mine !== latest) return;
  chooseLanguage(chosen);
  preferences.set(chosen);
  choices.set(sites);
  tab.set(checked);
  // Until the warning is accepted, nothing is shown of the app, and it is not called.
  if (!chosen.sending) return;
  const state = await worker.state();
  if (mine === latest) popup.set(state);
}

export async function keepFresh(): Promise<void> {
  await refresh().catch(reportError);
  setTimeout(keepFresh, REFRESH_MS);
}

export async function prefer(change: Partial<Preferences>): Promise<void> {
  latest++;
  await worker.prefer(change);
  await refresh();
}
