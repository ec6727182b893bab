import { browser } from "wxt/browser";
import { originsOf } from "../sites";
import type { SiteChoice } from "../worker/sites";
import { refresh, worker } from "./state";

/** Turns a site on, if the browser's prompt allows it, or off. Gives whether it is now on. */
export async function switchSite(site: Pick<SiteChoice, "id" | "origins">, on: boolean): Promise<boolean> {
  const access = { origins: originsOf(site) };
  let isOn = false;
  if (on) {
    // The prompt may close the popup, so the worker hears first. Awaiting it would spend the user's gesture.
    const noted = worker.wantSite(site.id, true);
    isOn = await browser.permissions.request(access).catch(() => false);
    await noted;
  } else {
    // Access to 127.0.0.1, where the bridge is, cannot be given up.
    await browser.permissions.remove(access).catch(() => undefined);
  }
  await worker.wantSite(site.id, isOn);
  await refresh();
  return isOn;
}

export async function exportSite(origin: string): Promise<void> {
  const file = new Blob([await worker.exportSite(origin)], { type: "application/json" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = `${new URL(origin).host.replace(/\W+/g, "-")}.codedrop-site.json`;
  link.click();
}
