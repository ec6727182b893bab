import { browser } from "wxt/browser";
import { defineContentScript } from "wxt/utils/define-content-script";
import type { TabMessage } from "../calls";
import { Actions } from "../loop/actions";
import { Loop } from "../loop/loop";
import { selfCheck } from "../loop/self-check";
import { showOverlay } from "../overlay";
import { builtInOrigins, siteAt } from "../sites";

export default defineContentScript({
  matches: builtInOrigins,
  runAt: "document_start",
  noScriptStartedPostMessage: true,
  main() {
    const site = siteAt(location.href);
    if (!site) return;
    const loop = new Loop(site);
    const actions = new Actions(loop);

    browser.runtime.onMessage.addListener((message: TabMessage, _sender, respond) => {
      if (message === "changed") loop.refresh();
      else if (message !== "selfCheck") void actions.run(message);
      respond(message === "selfCheck" ? selfCheck(loop) : null);
    });

    const start = () => {
      showOverlay(loop, actions);
      void loop.run();
    };
    if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
    else start();
  },
});
