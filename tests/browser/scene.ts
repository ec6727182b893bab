import type { Page } from "playwright-core";
import { onTestFinished } from "vitest";
import { call, startSite, type Model, type SiteName, type SiteOptions } from "../sites";
import { startBridge, type BridgeOptions } from "./bridge";
import { launchChromium } from "./chromium";

export interface SceneOptions extends BridgeOptions, SiteOptions {
  /** Makes the extension pass for another release. */
  extensionVersion?: string;
  /** Serves the stand-in under another host name. */
  host?: string;
  /** Changes settings in the popup before the chat opens. */
  settings?(popup: Page): Promise<void>;
}

/** A call whose every run shows in `log.txt`. */
export const append = (line: string) => call("append_file", { path: "log.txt" }, line);
export const readLog = call("read_file", { path: "log.txt" });

/** A stand-in, the real bridge and a browser that is not yet connected, all closed when the test ends. */
export async function stage(name: SiteName, model: Model, options: SceneOptions = {}) {
  const site = await startSite(name, model, options);
  if (options.host) Object.assign(site, { host: options.host, url: `https://${options.host}/` });
  onTestFinished(() => site.close());
  const bridge = await startBridge({ mode: "acceptEdits", ...options, files: { "log.txt": "", ...options.files } });
  onTestFinished(() => bridge.close());
  const chromium = await launchChromium([site], { version: options.extensionVersion });
  onTestFinished(() => chromium.close());
  return {
    site,
    bridge,
    chromium,
    turns: () => bridge.turns(site.received.find((it) => it.includes("[CodeDrop con"))),
  };
}

/** A stage whose browser is connected and has a new chat open. File changes run unasked unless `mode` says otherwise. */
export async function scene(name: SiteName, model: Model, options: SceneOptions = {}) {
  const staged = await stage(name, model, options);
  const { site, bridge, chromium } = staged;
  const popup = await chromium.useToken(bridge.port, bridge.token);
  await options.settings?.(popup);
  await popup.close();
  return { ...staged, chat: await chromium.openChat(site) };
}

/** A scene on a site that the extension knows nothing of, and that the user has turned on. */
export async function unknownScene(name: SiteName, model: Model, options: SceneOptions = {}) {
  const set = await scene(name, model, { host: "chat.example.test", ...options });
  await set.chromium.useOnSite(set.chat);
  await set.chat.page.bringToFront();
  return set;
}
