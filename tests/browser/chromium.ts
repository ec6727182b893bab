/**
 * The system's Chromium with the built extension, in a scratch profile.
 *
 * ```ts
 * const chromium = await launchChromium([site]);
 * await chromium.pair(bridgePort, async (code) => confirmInTheApp(code));
 * const chat = await chromium.openChat(site);
 * await chat.agentSend("Fix the failing test");
 * await chat.waitForStatus("finished");
 * await chromium.close();
 * ```
 */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium, type BrowserContext, type Page } from "playwright-core";
import which from "which";
import { until } from "../desktop/rig/wait";
import type { StandIn } from "../sites";
import { ChatTab } from "./chat-tab";
import { openHiddenTab, type HiddenTab } from "./hidden-tab";

type Reachable = Pick<StandIn, "host" | "port" | "url">;

const TIMEOUT_MS = 60_000;

/** Until a test has set the port, the extension tries the default one, where the user's own app may be listening. */
const OTHER_HOSTS = ["MAP 127.0.0.1:19876 ~NOTFOUND", "MAP 127.0.0.1 127.0.0.1", "MAP * ~NOTFOUND"];

export function extensionFolder(): string {
  const folder = fileURLToPath(new URL("../../extension/dist/chrome-mv3", import.meta.url));
  if (!existsSync(folder)) throw new Error("The extension is not built. Run `npm run build -w extension`.");
  return folder;
}

export function chromiumBinary(): string {
  const names = ["chromium", "chromium-browser", chromium.executablePath()];
  const found = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  const binary = process.env.CHROMIUM_BIN ?? found;
  if (!binary) throw new Error("Chromium was not found. Install it, or set CHROMIUM_BIN to its path.");
  return binary;
}

/**
 * Starts a browser that can reach the stand-ins under their real host names, loopback, and nothing else. With
 * `installed`, it loads the extension from that folder. Otherwise `version` makes it pass for another release.
 */
export async function launchChromium(
  sites: readonly Reachable[],
  { installed, version }: { installed?: string; version?: string } = {},
): Promise<Chromium> {
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "codedrop-browser-")));
  const extension = installed ?? join(scratch, "extension");
  // A copy, so that a rebuild does not pull the extension from under a running test.
  if (!installed) await cp(extensionFolder(), extension, { recursive: true });
  if (!installed && version) {
    const path = join(extension, "manifest.json");
    await writeFile(path, JSON.stringify({ ...JSON.parse(await readFile(path, "utf8")), version }));
  }
  const browser = new Chromium(sites, scratch, extension);
  await browser.start();
  try {
    await (await browser.welcomeTab()).close();
  } catch (error) {
    // The caller has no browser to close, and an open one keeps its process from ending.
    await browser.close();
    throw error;
  }
  return browser;
}

/** Starts a browser on a desktop's screen, with no extension until the test loads the one in `folder`. */
export async function launchBareChromium(
  sites: readonly Reachable[],
  folder: string,
  env: NodeJS.ProcessEnv,
): Promise<Chromium> {
  const browser = new Chromium(sites, await realpath(await mkdtemp(join(tmpdir(), "codedrop-browser-"))), folder);
  await browser.startBare(env);
  return browser;
}

export class Chromium {
  context!: BrowserContext;
  private readonly profile: string;
  private readonly extensionId: string;
  private undriven: HiddenTab | undefined;

  constructor(
    private readonly sites: readonly Reachable[],
    private readonly scratch: string,
    private readonly extension: string,
  ) {
    this.profile = join(scratch, "profile");
    // Chromium names an unpacked extension by the hash of its path, written in the letters a to p.
    const path = Buffer.from(this.extension, process.platform === "win32" ? "utf16le" : "utf8");
    const hash = createHash("sha256").update(path).digest("hex").slice(0, 32);
    this.extensionId = hash.replace(/./g, (digit) => (parseInt(digit, 16) + 10).toString(36));
  }

  private get flags(): string[] {
    return [
      `--load-extension=${this.extension}`,
      `--disable-extensions-except=${this.extension}`,
      ...this.networkFlags,
    ];
  }

  private get networkFlags(): string[] {
    const hosts = this.sites.map(({ host, port }) => `MAP ${host} 127.0.0.1:${port}`);
    return [
      `--host-resolver-rules=${[...hosts, ...OTHER_HOSTS].join(", ")}`,
      // The stand-ins count as public sites, so the browser's rules on local network access apply to them.
      `--ip-address-space-overrides=${this.sites.map(({ port }) => `127.0.0.1:${port}=public`).join(",")}`,
      "--ignore-certificate-errors",
      "--no-proxy-server",
      "--disable-gpu",
    ];
  }

  async startBare(env: NodeJS.ProcessEnv): Promise<void> {
    this.context = await chromium.launchPersistentContext(this.profile, {
      executablePath: chromiumBinary(),
      headless: false,
      viewport: null,
      env,
      ignoreDefaultArgs: ["--disable-extensions"],
      args: [...this.networkFlags, "--start-maximized"],
    });
    this.context.setDefaultTimeout(TIMEOUT_MS);
  }

  async start(): Promise<void> {
    this.context = await chromium.launchPersistentContext(this.profile, {
      executablePath: chromiumBinary(),
      viewport: { width: 1000, height: 720 },
      args: [...this.flags, "--enable-unsafe-extension-debugging"],
    });
    this.context.setDefaultTimeout(TIMEOUT_MS);
    // The extension loads a moment after the browser does, and a tab opened before that would not have it.
    const page = await this.context.newPage();
    const deadline = Date.now() + TIMEOUT_MS;
    while (!(await page.goto(`chrome-extension://${this.extensionId}/manifest.json`).catch(() => null))) {
      if (Date.now() > deadline) throw new Error("Chromium did not load the extension. Branded Chrome cannot.");
    }
    await page.close();
  }

  /** The tab that the extension opens when it is installed. */
  welcomeTab(): Promise<Page> {
    const find = () => this.context.pages().find((page) => page.url().endsWith("/welcome.html"));
    return until("the welcome tab", find);
  }

  /** Opens the popup, or the page that greets a new user, as a tab. */
  async openPopup(name: "popup" | "welcome" = "popup"): Promise<Page> {
    const popup = await this.context.newPage();
    await popup.goto(`chrome-extension://${this.extensionId}/${name}.html`);
    return popup;
  }

  /** Goes through the first screen and sets the bridge's port. Gives the popup, with its settings open. */
  async setUp(port: number): Promise<Page> {
    const popup = await this.openPopup();
    await popup.getByRole("button", { name: "I understand" }).click();
    await popup.getByText("Settings").click();
    await setNumber(popup, "Bridge port", port);
    await setNumber(popup, "Pause between sends", 0);
    return popup;
  }

  /** Presses Connect in the popup. `confirm` gets the code that it shows, and must approve it in the app. */
  async pair(port: number, confirm: (code: string) => Promise<void>): Promise<void> {
    const popup = await this.setUp(port);
    await popup.getByRole("button", { name: "Connect", exact: true }).click();
    await confirm(await popup.locator("output").innerText());
    await popup.getByText("Connected", { exact: true }).waitFor();
    await popup.close();
  }

  /** Connects with the token of `codedrop serve`. Gives the popup, with its settings open. */
  async useToken(port: number, token: string): Promise<Page> {
    const popup = await this.setUp(port);
    await popup.getByText("Use a token instead").click();
    await popup.getByLabel("Token").fill(token);
    await popup.getByRole("button", { name: "Use token" }).click();
    await popup.getByText("Connected", { exact: true }).waitFor();
    return popup;
  }

  /** Chooses the project for new chats. A bridge's only project needs no choosing. */
  async chooseProject(name: string): Promise<void> {
    const popup = await this.openPopup();
    await popup.getByLabel("Project for new chats").selectOption({ label: name });
    await popup.locator("option:checked", { hasText: name }).waitFor({ state: "attached" });
    await popup.close();
  }

  async openChat(at: Reachable | string): Promise<ChatTab> {
    const page = await this.context.newPage();
    await page.goto(typeof at === "string" ? at : at.url);
    return new ChatTab(page);
  }

  /** Tells the content script that its tab is hidden, or in view again. A page that Playwright drives is never hidden. */
  async setHidden(page: Page, hidden: boolean): Promise<void> {
    const popup = await this.openPopup();
    const tell = async ([url, hidden]) => {
      const tab = (await chrome.tabs.query({})).find((it) => it.url === url);
      const func = (value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      };
      await chrome.scripting.executeScript({ target: { tabId: tab.id }, func, args: [hidden] });
    };
    await popup.evaluate(tell, [page.url(), hidden]);
    await popup.close();
  }

  /** Puts both scripts into the tab, as the worker does when a site is turned on. */
  async injectScripts(page: Page): Promise<void> {
    const popup = await this.openPopup();
    const inject = async (url) => {
      const target = { tabId: (await chrome.tabs.query({})).find((it) => it.url === url).id };
      await chrome.scripting.executeScript({ target, files: ["/content-scripts/observer.js"], world: "MAIN" });
      await chrome.scripting.executeScript({ target, files: ["/content-scripts/chat.js"] });
    };
    await popup.evaluate(inject, page.url());
    await popup.close();
  }

  /** Does what the extension's reload button does, which cuts off its scripts in open tabs. */
  async reloadExtension(): Promise<void> {
    const page = await this.context.newPage();
    await page.goto("chrome://extensions");
    await page.evaluate("chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true })");
    await page.evaluate(`chrome.developerPrivate.reload("${this.extensionId}", { populateErrorForUnpacked: true })`);
    await page.close();
  }

  /** Gives a probe of what the browser's own page on saving memory says would keep it from the tab. */
  async protectionsOf(page: Page): Promise<() => Promise<{ fromDiscarding: boolean; fromFreezing: boolean }>> {
    const discards = await this.context.newPage();
    await discards.goto("chrome://chrome-urls");
    await discards.getByRole("button", { name: /Enable internal debugging pages/i }).click();
    await discards.getByRole("button", { name: /Disable internal debugging pages/i }).waitFor();
    await discards.goto("chrome://discards");
    return async () => {
      const tabs = await discards.evaluate<Record<string, never>[]>(
        `import("./discards.js").then((it) => it.getOrCreateDetailsProvider().getTabDiscardsInfo()).then((it) => it.infos)`,
      );
      const tab = tabs.find(({ tabUrl }) => tabUrl === page.url());
      return {
        fromDiscarding: !tab?.isAutoDiscardable,
        fromFreezing: String(tab?.cannotFreezeReasons).includes("holding Web Lock"),
      };
    };
  }

  /** Stops the service worker, as the browser does after 30 idle seconds. */
  async stopWorker(page: Page): Promise<void> {
    const session = await this.context.newCDPSession(page);
    await session.send("ServiceWorker.enable");
    await session.send("ServiceWorker.stopAllWorkers");
    await session.detach();
  }

  /** Answers yes in advance to the browser's prompt for a site, which a test cannot press. */
  async allowSite({ url }: Pick<Reachable, "url">): Promise<void> {
    const page = await this.context.newPage();
    await page.goto("chrome://extensions");
    await page.evaluate(`chrome.developerPrivate.addHostPermission("${this.extensionId}", "${new URL(url).origin}/*")`);
    await page.close();
  }

  /** Opens the popup over `page`, which lets the extension see that tab's address. */
  async pressToolbarIcon(page: Page): Promise<void> {
    await page.bringToFront();
    const browser = this.context.browser();
    if (!browser) throw new Error("The browser has closed.");
    const session = await browser.newBrowserCDPSession();
    const { targetInfos } = await session.send("Target.getTargets", { filter: [{ type: "tab" }] });
    const targetId = targetInfos.find(({ url }) => url === page.url())?.targetId;
    if (!targetId) throw new Error(`No tab shows ${page.url()}.`);
    await session.send("Extensions.triggerAction", { id: this.extensionId, targetId });
    await session.detach();
  }

  /** Presses "Use CodeDrop on this site" for the page in `chat`. */
  async useOnSite(chat: ChatTab): Promise<void> {
    await this.allowSite({ url: chat.page.url() });
    await this.pressToolbarIcon(chat.page);
    const popup = await this.openPopup();
    await popup.getByRole("button", { name: "Use CodeDrop on this site" }).click();
    await popup.locator("[data-need=composer]").waitFor();
    await popup.close();
  }

  async restart(): Promise<void> {
    await this.context.close();
    await this.start();
  }

  /** Starts the browser again with `url` in a tab behind another. Nothing can drive it from then on. */
  async restartWithHiddenTab(url: string): Promise<HiddenTab> {
    await this.context.close();
    this.undriven = await openHiddenTab(chromiumBinary(), [...this.flags, `--user-data-dir=${this.profile}`], url);
    return this.undriven;
  }

  async close(): Promise<void> {
    await this.context.close();
    await this.undriven?.close();
    await rm(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function setNumber(popup: Page, label: string, value: number): Promise<void> {
  await popup.getByLabel(label).fill(String(value));
  await popup.getByLabel(label).blur();
}
