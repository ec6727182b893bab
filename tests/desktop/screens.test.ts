import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { expect } from "vitest";
import { App, dialogTitle } from "./rig/app";
import type { Desktop } from "./rig/desktop";
import { freshTest as test } from "./rig/fixtures";
import { tour, type Look } from "./rig/tour";
import { until } from "./rig/wait";
import type { Window } from "./rig/window";

const pictures = process.env.CODEDROP_SCREENS;

const violations = `
  return axe.run({ resultTypes: ["violations"] }).then(({ violations }) =>
    violations.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => [id, html.slice(0, 160), failureSummary])));`;

// Whatever sticks out sideways cannot be read without scrolling in two directions.
const overflowing = `
  const sticksOut = (each) => each.getBoundingClientRect().right > innerWidth + 1 && !each.closest(".clipped");
  const scrollsSideways = (each) => each.matches(".scrolling, dialog") && each.scrollWidth > each.clientWidth + 1;
  return [...document.body.querySelectorAll("*")]
    .filter((each) => sticksOut(each) || scrollsSideways(each))
    .map((each) => each.outerHTML.slice(0, 160));`;

// Marks what a pointer can use, and strikes each off when it gets the focus. A group of radio buttons is one stop.
const markControls = `
  const scope = document.querySelector("dialog[open]") ?? document.body;
  const controls = scope.querySelectorAll("button, input:not([type=radio]:not(:checked)), select, textarea, summary, a[href]");
  const before = document.activeElement;
  const scrolled = [...document.querySelectorAll(".scrolling")].map((pane) => [pane, pane.scrollTop]);
  window.unreached = new Set([...controls].filter((each) => each.offsetParent && !each.disabled && each !== before));
  document.onkeyup = () => void unreached.delete(document.activeElement);
  window.putBack = () => (before.focus(), scrolled.forEach(([pane, top]) => (pane.scrollTop = top)));
  return unreached.size;`;
const unreached = `return [...unreached].filter((each) => each.isConnected).map((each) => each.outerHTML.slice(0, 160))`;

/** Presses the real Tab key until every control has had the focus, and gives those that never did. */
async function beyondTab(window: Window, desktop: Desktop): Promise<string[]> {
  const isDialog = await window.evaluate(`return location.pathname === "/approval.html"`);
  await desktop.activate(isDialog ? dialogTitle : "CodeDrop");
  const controls = await window.evaluate(markControls);
  for (let round = 0; round < 6 && (await window.evaluate(unreached)).length > 0; round++)
    await desktop.press(...Array(controls + 1).fill("Tab"));
  // Keys arrive in order, so all the Tabs have once this one has.
  await window.evaluate(
    `window.settled = false; document.onkeydown = ({ key }) => (settled ||= key === "Shift") || true`,
  );
  await desktop.press("shift");
  await until("the keys to arrive", () => window.evaluate("return settled"));
  await window.evaluate("putBack()");
  return window.evaluate(unreached);
}

const looks = [
  { name: "light", env: {}, zoom: 1 },
  { name: "dark", env: { GTK_THEME: "Adwaita:dark" }, zoom: 1 },
  { name: "chinese-200", env: { LANGUAGE: "zh_CN" }, zoom: 2 },
];

test.for(looks)(
  "every screen passes axe, fits its window and yields to Tab: $name",
  { timeout: 900_000 },
  async ({ name, env, zoom }, { desktop }) => {
    const app = await new App(desktop).start(env);
    const width = await app.main.evaluate("return innerWidth");
    expect(await app.main.evaluate(`return matchMedia("(prefers-color-scheme: dark)").matches`)).toBe(name === "dark");
    await desktop.activate("CodeDrop");
    if (zoom === 2) await desktop.press(...Array(5).fill("ctrl+equal"));
    await expect.poll(() => app.main.evaluate("return innerWidth")).toBe(width / zoom);

    const look: Look = async (screen, window) => {
      if (!(await window.evaluate("return Boolean(window.axe)"))) await window.evaluate(axe.source);
      expect.soft(await window.evaluate(violations), screen).toEqual([]);
      expect.soft(await window.evaluate(overflowing), screen).toEqual([]);
      if (pictures) {
        mkdirSync(pictures, { recursive: true });
        writeFileSync(join(pictures, `${screen}.${name}.png`), await window.screenshot());
      }
      if (name === "light") expect.soft(await beyondTab(window, desktop), screen).toEqual([]);
    };
    await tour(app, "LANGUAGE" in env, look);
  },
);
