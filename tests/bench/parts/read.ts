import { versus } from "../rig/report";
import { interleave } from "../rig/sampling";
import { peerServer, servers, type Server } from "../rig/servers";

async function reader(server: Server) {
  const client = await server.start();
  return () => server.read(client);
}

export default async function* () {
  const [ours, theirs] = servers();
  yield versus("Read a 10 KB file", peerServer, await interleave(1001, await reader(ours), await reader(theirs)), 0.5);
}
