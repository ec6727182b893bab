import { spawn } from "node:child_process";
import { once } from "node:events";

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

/** Opens `url` in a tab that is really hidden. Playwright makes every page that it drives visible, so this does without. */
export async function openHiddenTab(binary: string, flags: string[], url: string): Promise<{ close(): Promise<void> }> {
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
    async close() {
      browser.kill();
      await exited;
    },
  };
}
