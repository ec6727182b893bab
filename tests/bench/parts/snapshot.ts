import { ok } from "node:assert";
import { join } from "node:path";
import { largeTree } from "../rig/cache";
import { commands } from "../rig/command";
import { Place } from "../rig/place";
import { execute } from "../rig/program";
import { versus } from "../rig/report";
import { interleave, repeat } from "../rig/sampling";

/** Stores what the app's Settings page would. The command line has no way to. */
async function raiseSizeLimit(place: Place): Promise<void> {
  const store = `
import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as db:
    db.execute("INSERT OR REPLACE INTO settings VALUES ('preferences', ?)", [sys.argv[2]])`;
  await place.cli(["history"]);
  const preferences = JSON.stringify({ quotas: { project_bytes: 4e9 } });
  await execute(["python3", "-c", store, join(place.data, "codedrop.db"), preferences]);
}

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
