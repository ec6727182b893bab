import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { expect } from "vitest";
import { App } from "./rig/app";
import { freshTest as test } from "./rig/fixtures";
import { tour, type Look } from "./rig/tour";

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

const looks = [
  { name: "light", env: {}, zoom: 1 },
  { name: "dark", env: { GTK_THEME: "Adwaita:dark" }, zoom: 1 },
  { name: "chinese-200", env: { LANGUAGE: "zh_CN" }, zoom: 2 },
];

test.for(looks)(
  "every screen passes axe and fits its window: $name",
  { timeout: 600_000 },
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
      if (!pictures) return;
      mkdirSync(pictures, { recursive: true });
      writeFileSync(join(pictures, `${screen}.${name}.png`), await window.screenshot());
    };
    await tour(app, "LANGUAGE" in env, look);
  },
);
