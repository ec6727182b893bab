/** The system's Firefox with the extension that is built for it, in a scratch profile. */
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import puppeteer, { type Browser, type Page } from "puppeteer-core";
import { vi } from "vitest";
import which from "which";
import type { StandIn } from "../sites";

const TIMEOUT_MS = 60_000;
const DEFAULT_BRIDGE_PORT = 19876;
const FIREFOXES = [
  "firefox-esr",
  "firefox",
  "/Applications/Firefox.app/Contents/MacOS/firefox",
  `${process.env.ProgramFiles}/Mozilla Firefox/firefox.exe`,
];

function firefoxFolder(): string {
  const folder = fileURLToPath(new URL("../../extension/dist/firefox-mv3", import.meta.url));
  if (existsSync(folder)) return folder;
  throw new Error("The extension is not built for Firefox. Run `npm run build:firefox -w extension`.");
}

function firefoxBinary(): string {
  const found = FIREFOXES.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  const binary = process.env.FIREFOX_BIN ?? found;
  if (!binary) throw new Error("Firefox was not found. Install it, or set FIREFOX_BIN to its path.");
  return binary;
}

/** Starts a Firefox in which every host name is loopback, and every port that it might try by itself is the stand-in's. */
export async function launchFirefox(site: StandIn): Promise<Browser> {
  const folder = firefoxFolder();
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: firefoxBinary(),
    acceptInsecureCerts: true,
    defaultViewport: { width: 1000, height: 720 },
    timeout: TIMEOUT_MS,
    extraPrefsFirefox: {
      "network.dns.forceResolve": "127.0.0.1",
      "network.socket.forcePort": `443=${site.port};80=${site.port};${DEFAULT_BRIDGE_PORT}=${site.port}`,
      "network.proxy.type": 0,
      // As in Firefox 128, Set up in a chat then opens the popup as a tab.
      "extensions.openPopupWithoutUserGesture.enabled": false,
      // A test cannot press the browser's prompt for a site.
      "extensions.webextOptionalPermissionPrompts": false,
    },
  });
  const count = (await browser.pages()).length;
  await browser.installExtension(folder);
  // The welcome page comes to the front when it opens, and would hide a chat that was opened before it.
  await vi.waitUntil(async () => (await browser.pages()).length > count, { timeout: TIMEOUT_MS });
  return browser;
}

export async function openChat(browser: Browser, url: string): Promise<Page> {
  const chat = await browser.newPage();
  chat.setDefaultTimeout(TIMEOUT_MS);
  // The extension starts a moment after it is installed, and a page that loads before that does not have it.
  const hasExtension = async () => {
    await chat.goto(url);
    return chat.evaluate(() => !String(fetch).includes("function fetch"));
  };
  await vi.waitUntil(hasExtension, { timeout: TIMEOUT_MS });
  return chat;
}

/** Presses Set up in a chat that is not connected. WebDriver itself may not go to an extension's page. */
export async function openPopup(chat: Page): Promise<Page> {
  const before = await chat.browser().pages();
  const setUp = "codedrop-dock >>> .status button";
  // A locator waits for changes to the document, and does not see the button appear in the dock's shadow tree.
  await vi.waitUntil(() => chat.$(setUp), { timeout: TIMEOUT_MS });
  await chat.locator(setUp).click();
  const findPopup = async () => {
    const opened = (await chat.browser().pages()).find((page) => !before.includes(page));
    return (await opened?.evaluate(() => location.pathname === "/popup.html").catch(() => false)) && opened;
  };
  const popup = await vi.waitUntil(findPopup, { timeout: TIMEOUT_MS });
  popup.setDefaultTimeout(TIMEOUT_MS);
  return popup;
}
