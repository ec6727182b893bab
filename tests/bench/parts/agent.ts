import { join } from "node:path";
import { execute } from "../rig/program";
import { versus } from "../rig/report";

export default async function* () {
  const isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  const race = [process.execPath, "--import", "tsx", join(import.meta.dirname, "../rig/agent-race.ts")];
  const { output } = await execute([...isolated, ...race]);
  yield versus("`codedrop -p`, start to first request", "`codex exec`", JSON.parse(output), 0.25);
}
