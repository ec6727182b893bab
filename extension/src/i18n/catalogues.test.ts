import { expect, test } from "vitest";
import { catalogues } from ".";

const placeholdersByKey = (catalogue: Record<string, string>) =>
  Object.fromEntries(Object.entries(catalogue).map(([key, text]) => [key, text.match(/\{\w+\}/g)?.sort()]));

test("Chinese has every message that English has, with the same placeholders", () => {
  expect(placeholdersByKey(catalogues["zh-CN"])).toStrictEqual(placeholdersByKey(catalogues.en));
});

test("no Chinese message is empty or left in English", () => {
  const untranslated = Object.entries(catalogues["zh-CN"]).filter(([, text]) => !/\p{Script=Han}/u.test(text));
  expect(untranslated).toEqual([["extension.name", "CodeDrop"]]);
});
