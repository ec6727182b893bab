/**
 * Which sites the extension runs on, and what it knows of each.
 *
 * A site that is not bundled is one origin, which is also its id. The extension runs there only if the user has turned
 * it on and the browser has granted access to it.
 */
import { browser } from "wxt/browser";
import { isOptional, originsOf, siteAt, sites } from "../sites";
import { checkSite } from "../sites/file";
import type { Site } from "../sites/site";
import { withRepairs } from "../sites/taught";
import { importedSites, ownOrigins, repairs } from "./store";
import { tell } from "./tabs";

/** How long a message to a site of unknown limits may be. The first message alone can take a third of it. */
const UNKNOWN_SITE_CHARS = 100_000;

const SCRIPTS = [
  { id: "observer", js: ["content-scripts/observer.js"], world: "MAIN", runAt: "document_start" },
  { id: "chat", js: ["content-scripts/chat.js"], runAt: "document_start" },
] satisfies Omit<Parameters<typeof browser.scripting.registerContentScripts>[0][number], "matches">[];

/** A site that the user can turn on and off. */
export interface SiteChoice extends Pick<Site, "id" | "name" | "origins"> {
  isOn: boolean;
}

export const idAt = (origin: string): string => siteAt(origin)?.id ?? origin;

/** The site at `origin`, with what was imported and pointed at. An imported file changes neither id nor origins. */
export async function describeSite(origin: string): Promise<Site> {
  const base =
    siteAt(origin) ??
    checkSite({ id: origin, name: new URL(origin).host, origins: [origin], maxChars: UNKNOWN_SITE_CHARS });
  const imported = (await importedSites.get())[base.id];
  return withRepairs({ ...(imported ?? base), id: base.id, origins: base.origins }, await repairs(base.id).get());
}

/** The site at `origin`, if the extension may run there. */
export async function activeSite(origin: string | undefined): Promise<Site | undefined> {
  if (!origin || !(siteAt(origin) ?? (await ownOrigins.get()).includes(origin))) return undefined;
  const isGranted = await browser.permissions.contains({ origins: originsOf({ origins: [origin] }) });
  return isGranted ? describeSite(origin) : undefined;
}

/** The optional bundled sites, then those that the user turned on or imported. */
export async function siteChoices(): Promise<SiteChoice[]> {
  const turnedOn = await ownOrigins.get();
  const imported = Object.keys(await importedSites.get()).filter((id) => URL.canParse(id));
  const own = [...new Set([...turnedOn, ...imported])].map((id) => ({ id, name: new URL(id).host, origins: [id] }));
  const choices: SiteChoice[] = [];
  for (const { id, name, origins } of [...sites.filter(isOptional), ...own]) {
    const isWanted = !URL.canParse(id) || turnedOn.includes(id);
    const isOn = isWanted && (await browser.permissions.contains({ origins: originsOf({ origins }) }));
    choices.push({ id, name, origins, isOn });
  }
  return choices;
}

/** Notes whether the user wants a site that is not bundled. The popup asks the browser for access. */
export async function wantSite(id: string, isWanted: boolean): Promise<void> {
  if (URL.canParse(id)) {
    await ownOrigins.update((origins) => [...origins.filter((origin) => origin !== id), ...(isWanted ? [id] : [])]);
  }
  await registerSites();
}

/** Runs the manifest's content scripts on each site that is on as well, and on no other. */
export async function registerSites(): Promise<void> {
  await navigator.locks.request("registration", async () => {
    const turnedOn = (await siteChoices()).filter(({ isOn }) => isOn);
    const matches = [...new Set(turnedOn.flatMap(originsOf))].sort();
    const [registered] = await browser.scripting.getRegisteredContentScripts();
    const before = registered?.matches?.toSorted() ?? [];
    if (String(before) === String(matches)) return;
    await browser.scripting.unregisterContentScripts();
    if (matches.length > 0) await browser.scripting.registerContentScripts(SCRIPTS.map((it) => ({ ...it, matches })));
    // A tab whose site was turned off can no longer be found by its address.
    for (const { id } of await browser.tabs.query({})) if (id !== undefined) tell(id, "changed");
    await startInOpenTabs(matches.filter((match) => !before.includes(match)));
  });
}

/** Spares the user a reload, which on some pages would lose their chat. A script that runs there already stays alone. */
export async function startInOpenTabs(matches: string[]): Promise<void> {
  for (const { id } of matches.length > 0 ? await browser.tabs.query({ url: matches }) : []) {
    if (id === undefined) continue;
    // A tab that is closed or shows an error page takes no script.
    await startIn(id).catch(() => undefined);
  }
}

async function startIn(tabId: number): Promise<void> {
  await browser.scripting.executeScript({ target: { tabId }, files: ["/content-scripts/observer.js"], world: "MAIN" });
  await browser.scripting.executeScript({ target: { tabId }, files: ["/content-scripts/chat.js"] });
}

/** Keeps a site file for each site that it names. It turns none of them on. */
export async function importSite(site: Site): Promise<void> {
  const ids = [...new Set(site.origins.map(idAt))];
  await importedSites.merge(Object.fromEntries(ids.map((id) => [id, site])));
  // What was pointed at would hide the file's selectors.
  for (const id of ids) await repairs(id).set({});
}
