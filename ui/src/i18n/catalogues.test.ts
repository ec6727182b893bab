import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import en from "./en.json";
import zhCN from "./zh-CN.json";

const repository = join(import.meta.dirname, "../../..");

function sources(folder: string, pattern: RegExp): string[] {
  const names = readdirSync(join(repository, folder), { recursive: true, encoding: "utf8" });
  return names.filter((name) => pattern.test(name)).map((name) => readFileSync(join(repository, folder, name), "utf8"));
}

const forms = (message: string | object): string[] =>
  typeof message === "string" ? [message] : Object.values(message);
const blanks = (message: string | object) =>
  [
    ...new Set(
      forms(message)
        .join()
        .match(/\{\w+\}/g),
    ),
  ].sort();

test("both languages have the same messages with the same blanks", () => {
  const outline = (catalogue: object) => Object.entries(catalogue).map(([key, message]) => [key, blanks(message)]);
  expect(outline(zhCN)).toEqual(outline(en));
});

test("no Chinese message is empty or left in English", () => {
  const untranslated = Object.entries(zhCN).filter(([, message]) => !/[\p{Script=Han}：]/u.test(message));
  expect(untranslated).toEqual([]);
});

// The type checker does this for the windows.
test("every message that the shell names exists, in a single form", () => {
  const shell = sources("src-tauri/src", /\.rs$/).join();
  const named = [...shell.matchAll(/\.(?:text|fill)\(\s*"([a-z_]+\.[a-z_.]+)"/g)].map(([, key]) => key);
  expect(named).toContain("tray.open");
  expect(named.filter((key) => typeof en[key] !== "string")).toEqual([]);
});

test("every message is used", () => {
  const code = [...sources("src-tauri/src", /\.rs$/), ...sources("ui/src", /(?<!\.test)\.(ts|svelte)$/)].join();
  const families = [...code.matchAll(/`([a-z_.]+\.\$\{[^`]*)`/g)].map(
    ([, template]) => new RegExp(`^${template.replace(/\$\{.*?\}/g, "\\w+")}$`),
  );
  const used = (key: string) => new RegExp(`["']${key}["']`).test(code) || families.some((family) => family.test(key));
  expect(Object.keys(en).filter((key) => !used(key))).toEqual([]);
});
