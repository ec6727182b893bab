import { deepStrictEqual, ok } from "node:assert";
import { largeTree } from "../rig/cache";
import { Place } from "../rig/place";
import { execute } from "../rig/program";
import { versus } from "../rig/report";
import { interleave } from "../rig/sampling";

/** It has under 200 hits, so CodeDrop cannot stop early. */
const pattern = "kmsg_dump_(un)?register";

const hitsIn = (output: string) =>
  output
    .match(/^[^\s:]+:\d+:/gm)
    ?.map((hit) => hit.replace(/^\.\//, ""))
    .sort() ?? [];

export default async function* () {
  const place = new Place(largeTree);
  // CodeDrop searches dotfiles too.
  const ripgrep = () => execute(["rg", "--line-number", "--hidden", "--glob", "!.git", pattern, "."], place.setting);
  const expected = hitsIn((await ripgrep()).output);
  ok(expected.length > 0 && expected.length < 200, `The pattern has ${expected.length} hits.`);
  const client = await place.mcp();
  const ours = async () => {
    const { ms, text } = await client.call("search_files", { pattern });
    deepStrictEqual(hitsIn(text), expected);
    return ms;
  };
  const theirs = async () => {
    const { ms, output } = await ripgrep();
    deepStrictEqual(hitsIn(output), expected);
    return ms;
  };
  yield versus("Search the large tree", "ripgrep", await interleave(9, ours, theirs), 1.1);
}
