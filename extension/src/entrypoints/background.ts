import { browser, type Browser } from "wxt/browser";
import { defineBackground } from "wxt/utils/define-background";
import { answer, type Call } from "../calls";
import { builtInOrigins } from "../sites";
import { chatApi } from "../worker/chat-api";
import { followPairing } from "../worker/pairing";
import { popupApi } from "../worker/popup-api";
import { activeSite, registerSites, startInOpenTabs } from "../worker/sites";
import { preferences } from "../worker/store";
import { tell } from "../worker/tabs";

async function apiFor({ origin, tab, frameId }: Browser.runtime.MessageSender): Promise<object | undefined> {
  if (origin === location.origin) return popupApi;
  const site = await activeSite(origin);
  return site && tab?.id !== undefined && frameId === 0 ? chatApi(site, tab.id) : undefined;
}

export default defineBackground(() => {
  browser.runtime.onMessage.addListener((call: Call, sender, respond) => {
    void apiFor(sender)
      .then((api) => answer(api, call))
      .then(respond);
    return true;
  });
  browser.commands.onCommand.addListener((_command, tab) => {
    if (tab?.id !== undefined) tell(tab.id, "showApproval");
  });
  browser.runtime.onInstalled.addListener(async ({ reason }) => {
    await registerSites();
    if (reason !== "install") return;
    await startInOpenTabs(builtInOrigins);
    if (!(await preferences.get()).sending) await browser.tabs.create({ url: `${location.origin}/welcome.html` });
  });
  browser.permissions.onAdded.addListener(registerSites);
  browser.permissions.onRemoved.addListener(registerSites);
  void followPairing();
});
