import { basename } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { Client } from "../../desktop/rig/client";
import { write } from "../../desktop/rig/replies";
import { Bridge } from "../rig/bridge";
import { largeTree } from "../rig/cache";
import { watches } from "../rig/proc";
import { alone } from "../rig/report";
import { openApp } from "../rig/stage";

/** Each round needs both the page's thread and the app's main thread, so a stall of either shows. */
const watchForStalls = `
  window.longestStall = 0;
  (async () => {
    for (;;) {
      const start = performance.now();
      await window.__TAURI_INTERNALS__.invoke("approvals");
      await new Promise((resolve) => setTimeout(resolve, 10));
      window.longestStall = Math.max(window.longestStall, performance.now() - start);
    }
  })();`;

export default async function* () {
  const app = await openApp();
  const { desktop, main } = app;
  const bridge = new Bridge(app.port, (await new Client(app).pair()).token);
  await main.click("Add a folder…");
  await desktop.activate("Choose a project folder");
  await desktop.press("alt+Home", "ctrl+l");
  await desktop.type(largeTree);
  await main.evaluate(watchForStalls);
  await desktop.press("Delete", "Return");
  await main.click(basename(largeTree));
  await main.sees(largeTree);
  const conversation = await bridge.converse();
  // Whatever adding a project sets off has time to show.
  await pause(3000);
  const stall = await main.evaluate("return window.longestStall");
  yield alone("Adding the large tree and starting a chat: the window's longest stall", [stall], "ms", 500);

  await bridge.reply(conversation, write("drivers/net/ethernet/intel/never-approved.c", "int unused;\n"));
  await app.dialog("never-approved.c");
  yield alone("File watches there, while a diff waits", [watches(app.pid)], "watches", 1000);
}
