import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import type { SiteName } from "../sites";
import { setNumber } from "./chromium";
import { append, scene } from "./scene";

const TURNS = 100;
const SITE = (process.env.SITE ?? "deepseek") as SiteName;
const SEED = Number(process.env.SEED ?? 2026);

/** A Lehmer generator, giving numbers from 0 up to 1. */
function seeded(seed: number): () => number {
  return () => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff;
}

test(`${TURNS} turns with reloads and worker stops append exactly ${TURNS} lines`, { timeout: 900_000 }, async () => {
  const lines = Array.from({ length: TURNS }, (_, index) => `line ${index + 1}`);
  const { site, bridge, chromium, chat } = await scene(SITE, [...lines.map(append), "Done."], {
    approveAll: true,
    settings: (popup) => setNumber(popup, "Turns before a pause", 1000),
  });
  await chat.agentSend("Count to a hundred");

  const random = seeded(SEED);
  for (let turn = 2; turn <= TURNS; turn += 1 + Math.floor(random() * 6)) {
    await expect.poll(() => site.received.length, { interval: 5 }).toBeGreaterThanOrEqual(turn);
    // This picks the stage of the turn at which the blow falls; nothing depends on its length.
    await delay(random() * 250);
    if (random() < 0.5) await chat.page.reload();
    else await chromium.stopWorker(chat.page);
  }
  await chat.waitForStatus("finished");

  expect(await bridge.read("log.txt")).toBe(lines.map((line) => `${line}\n`).join(""));
  expect(site.received).toHaveLength(TURNS + 1);
  expect(new Set(site.received).size).toBe(TURNS + 1);
  expect(site.stops).toBe(0);
});
