import { ok } from "node:assert";
import { largeTree } from "../rig/cache";
import { commands, raiseSizeLimit } from "../rig/command";
import { Place } from "../rig/place";
import { execute } from "../rig/program";
import { versus } from "../rig/report";
import { interleave, repeat } from "../rig/sampling";

export default async function* () {
  const place = new Place(largeTree);
  await raiseSizeLimit(place);
  const { path, idle, changing } = await commands(place);
  const status = async () => {
    const { ms, output } = await execute(["git", "status", "--porcelain"], place.setting);
    ok(output.includes(path), `git did not see ${path}: ${output}`);
    return ms;
  };
  const first = await idle();
  // The first snapshot's writing must not slow either side.
  await execute(["sync", "--file-system", place.data]);
  const peer = "`git status`";
  yield versus("A command in the large tree, changing nothing", peer, await interleave(7, idle, status), 3);
  yield versus("The same, changing a file", peer, await interleave(7, changing, status), 3);
  yield versus("The first command there, which copies the tree", peer, [[first], await repeat(3, status)]);
}
