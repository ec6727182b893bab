import { browser } from "wxt/browser";
import { isOptional, originsOf, sites } from "../sites";

/** The ids of the optional sites that the user has turned on. */
export async function grantedSites(): Promise<string[]> {
  const granted = [];
  for (const site of sites) {
    if (isOptional(site) && (await browser.permissions.contains({ origins: originsOf(site) }))) granted.push(site.id);
  }
  return granted;
}

/** Runs the manifest's content scripts on each granted site as well, and on no other. */
export async function registerGrantedSites(): Promise<void> {
  await navigator.locks.request("registration", async () => {
    const granted = await grantedSites();
    const matches = sites.filter(({ id }) => granted.includes(id)).flatMap(originsOf);
    const registered = await browser.scripting.getRegisteredContentScripts();
    if (String(registered[0]?.matches?.toSorted() ?? []) === String(matches.toSorted())) return;
    await browser.scripting.unregisterContentScripts();
    if (matches.length === 0) return;
    await browser.scripting.registerContentScripts([
      { id: "observer", js: ["content-scripts/observer.js"], world: "MAIN", runAt: "document_start", matches },
      { id: "chat", js: ["content-scripts/chat.js"], runAt: "document_start", matches },
    ]);
  });
}
