import { defineContentScript } from "wxt/utils/define-content-script";
import { decoderOf } from "../decoders";
import { builtInOrigins, siteAt } from "../sites";
import { observe } from "../stream/observe";

export default defineContentScript({
  matches: builtInOrigins,
  runAt: "document_start",
  world: "MAIN",
  main() {
    const site = siteAt(location.href);
    if (site) observe(decoderOf(site));
  },
});
