import { ok } from "node:assert";
import { setTimeout as pause } from "node:timers/promises";
import { resident } from "../rig/proc";
import { versus } from "../rig/report";
import { interleave } from "../rig/sampling";
import { peerServer, servers, type Server } from "../rig/servers";

const idle = (server: Server) => async () => {
  const client = await server.start();
  ok((await client.request("tools/list")).tools?.length, "The server lists no tools.");
  await server.read(client);
  await pause(1000);
  const mib = resident(client.server.pid);
  await client.server.kill();
  return mib;
};

export default async function* () {
  const [ours, theirs] = servers();
  yield versus("Idle memory", peerServer, await interleave(3, idle(ours), idle(theirs)), 0.4, "MiB");
}
