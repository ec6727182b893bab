import { browser, type Browser } from "wxt/browser";
import { defineBackground } from "wxt/utils/define-background";
import { answer, type Call } from "../calls";
import { siteAt } from "../sites";
import { chatApi } from "../worker/chat-api";
import { registerGrantedSites } from "../worker/optional-sites";
import { followPairing } from "../worker/pairing";
import { popupApi } from "../worker/popup-api";
import { tell } from "../worker/tabs";

function apiFor({ origin, tab, frameId }: Browser.runtime.MessageSender): object {
  if (origin === location.origin) return popupApi;
  const site = siteAt(origin);
  return site && tab?.id !== undefined && frameId === 0 ? chatApi(site, tab.id) : {};
}

export default defineBackground(() => {
  browser.runtime.onMessage.addListener((call: Call, sender, respond) => {
    void answer(apiFor(sender), call).then(respond);
    return true;
  });
  browser.commands.onCommand.addListener((_command, tab) => {
    if (tab?.id !== undefined) tell(tab.id, "showApproval");
  });
  browser.runtime.onInstalled.addListener(registerGrantedSites);
  browser.permissions.onAdded.addListener(registerGrantedSites);
  browser.permissions.onRemoved.addListener(registerGrantedSites);
  void followPairing();
});
