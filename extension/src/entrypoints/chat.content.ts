import { browser } from "wxt/browser";
import { defineContentScript } from "wxt/utils/define-content-script";
import type { TabMessage } from "../calls";
import { Failure } from "../failure";
import { Actions } from "../loop/actions";
import { Loop } from "../loop/loop";
import { selfCheck } from "../loop/self-check";
import { worker } from "../loop/worker";
import { showOverlay } from "../overlay";
import { claimPage } from "../page/once";
import { builtInOrigins, siteAt } from "../sites";
import type { Site } from "../sites/site";

export default defineContentScript({
  matches: builtInOrigins,
  runAt: "document_start",
  noScriptStartedPostMessage: true,
  async main() {
    // A bundled site may stream a reply as it loads, so its loop starts before the worker has answered.
    const site = siteAt(location.href) ?? (await ownSite());
    if (!site || !claimPage("chat")) return;
    const loop = new Loop({ ...site });
    const actions = new Actions(loop);

    browser.runtime.onMessage.addListener((message: TabMessage, _sender, respond) => {
      if (typeof message === "object") actions.pointing.set(message.pointAt);
      else if (message === "changed") loop.refresh();
      else if (message === "showApproval") void actions.run(message);
      respond(message === "selfCheck" ? selfCheck(loop) : null);
    });

    const start = (): void => {
      showOverlay(loop, actions);
      void loop.run();
    };
    if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
    else start();
  },
});

/** The site that the user turned on here, if they did. In Firefox the script runs on every port of its host. */
async function ownSite(): Promise<Site | undefined> {
  for (;;) {
    try {
      return (await worker.settings()).site;
    } catch (error) {
      if (Failure.from(error).code !== "interrupted") return undefined;
    }
  }
}
