import type { Locator, Page } from "playwright-core";

/** A tab with a stand-in site, used as a person would use it. */
export class ChatTab {
  readonly composer: Locator;
  /** The site's Send button, which is its Stop button during a reply. */
  readonly siteButton: Locator;
  readonly dock: Locator;
  readonly cards: Locator;

  constructor(readonly page: Page) {
    this.composer = page.getByLabel("Message", { exact: true });
    this.siteButton = page.locator('form > :is(button, [role="button"])');
    this.dock = page.locator("codedrop-dock .dock");
    this.cards = page.locator("codedrop-card .card");
  }

  async agentSend(request: string): Promise<void> {
    await this.composer.fill(request);
    await this.dock.locator(".agent-send").click();
  }

  /** Sends with the site's own button. */
  async plainSend(message: string): Promise<void> {
    await this.composer.fill(message);
    await this.siteButton.click();
  }

  /** Presses a button of CodeDrop's, beside the status line. */
  async press(name: string): Promise<void> {
    await this.dock.locator(".status").getByRole("button", { name, exact: true }).click();
  }

  async chooseFromMenu(name: string): Promise<void> {
    await this.dock.getByLabel("More CodeDrop actions").click();
    await this.dock.locator(".menu").getByRole("button", { name }).click();
  }

  /** Presses one of the site's own buttons. */
  async pressOnSite(name: string): Promise<void> {
    await this.page.locator("#app").getByRole("button", { name, exact: true }).click();
  }

  /** Waits for a `StatusKind` of the extension, such as `approval` or `finished`, or for a failure's code. */
  async waitForStatus(status: string): Promise<void> {
    try {
      await this.page.locator(`codedrop-dock [data-status="${status}"]`).waitFor();
    } catch (cause) {
      const shown = await this.dock.allInnerTexts();
      throw new Error(`The status did not become "${status}". The page shows: ${shown.join(" ")}`, { cause });
    }
  }

  draft(): Promise<string> {
    return this.composer.evaluate((box) =>
      box instanceof HTMLTextAreaElement ? box.value : [...box.children].map((line) => line.textContent).join("\n"),
    );
  }
}

/** Clicks `target` through the sheet that covers the page while the user points. */
export async function pointAt({ page }: ChatTab, target: Locator): Promise<void> {
  const sheet = page.locator("codedrop-dock .pointer");
  await sheet.waitFor();
  await target.scrollIntoViewIfNeeded();
  const { x = 0, y = 0, width = 0, height = 0 } = (await target.boundingBox()) ?? {};
  await page.mouse.click(x + width / 2, y + height / 2);
  await sheet.waitFor({ state: "detached" });
}

/** Presses Enter on a "Point at it" of the popup. That closes the popup, perhaps before it has acknowledged the key. */
export async function pressPointAt(popup: Page, need: string): Promise<void> {
  await popup.locator(`[data-need="${need}"] button`).focus();
  const closed = popup.waitForEvent("close");
  await Promise.allSettled([popup.keyboard.down("Enter")]);
  await closed;
}

/** What the popup says of each thing that the extension needs. */
export function findings(popup: Page): Promise<Record<string, string>> {
  return popup
    .locator("li")
    .evaluateAll((rows) => Object.fromEntries(rows.map(({ dataset }) => [dataset.need, dataset.finding])));
}
