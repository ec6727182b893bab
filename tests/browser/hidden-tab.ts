import { spawn } from "node:child_process";
import { once } from "node:events";
import puppeteer from "puppeteer-core";
import { until } from "../desktop/rig/wait";

const FLAGS = [
  "--headless",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--password-store=basic",
  "--remote-debugging-port=0",
  // A hidden tab's timers drop to one a minute at once, and not after five minutes.
  "--enable-features=IntensiveWakeUpThrottling:grace_period_seconds/1",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

export interface HiddenTab {
  /** Freezes the tab, as the browser's energy saver does, until `happen` is done. */
  whileFrozen(happen: () => Promise<unknown>): Promise<void>;
  close(): Promise<void>;
}

/** Opens `url` in a tab that is really hidden. Playwright makes every page that it drives visible, so this does without. */
export async function openHiddenTab(binary: string, flags: string[], url: string): Promise<HiddenTab> {
  const browser = spawn(binary, [...FLAGS, ...flags, "about:blank"], { stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(browser, "exit");
  const address = await new Promise<string>((resolve, reject) => {
    let output = "";
    browser.stderr.on("data", (text) => {
      const found = /DevTools listening on ws:\/\/([\d.:]+)\//.exec((output += text))?.[1];
      if (found) resolve(found);
    });
    void exited.then(() => reject(new Error(`Chromium did not start:\n${output}`)), reject);
  });
  for (const tab of [url, "about:blank"]) await fetch(`http://${address}/json/new?${tab}`, { method: "PUT" });
  return {
    async whileFrozen(happen) {
      const connection = await puppeteer.connect({ browserURL: `http://${address}`, defaultViewport: null });
      const session = await (await connection.waitForTarget((target) => target.url() === url)).createCDPSession();
      const evaluate = async (expression: string) =>
        (await session.send("Runtime.evaluate", { expression })).result.value;
      await evaluate(`thawed = false; document.addEventListener("resume", () => (thawed = true))`);
      await session.send("Page.setWebLifecycleState", { state: "frozen" });
      await happen();
      await session.send("Page.setWebLifecycleState", { state: "active" });
      await until("the tab to thaw", () => evaluate("thawed"));
      await connection.disconnect();
    },
    async close() {
      browser.kill();
      await exited;
    },
  };
}
