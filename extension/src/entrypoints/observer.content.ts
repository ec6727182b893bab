import { defineContentScript } from "wxt/utils/define-content-script";
import { claimPage } from "../page/once";
import { builtInOrigins } from "../sites";
import { offerCopies } from "../stream/clipboard";
import { observe } from "../stream/observe";

export default defineContentScript({
  matches: builtInOrigins,
  runAt: "document_start",
  world: "MAIN",
  main() {
    if (!claimPage("observer")) return;
    observe();
    offerCopies();
  },
});
