import { versus } from "../rig/report";
import { interleave } from "../rig/sampling";
import { peerServer, servers, type Server } from "../rig/servers";

const coldStart = (server: Server) => async () => {
  const start = performance.now();
  const client = await server.start();
  const answered = performance.now() - start;
  await server.read(client);
  const read = performance.now() - start;
  client.server.child.stdin.end();
  await client.server.ended;
  return { answered, read };
};

export default async function* () {
  const [ours, theirs] = servers();
  const [own, peer] = await interleave(21, coldStart(ours), coldStart(theirs));
  const until = (moment: "answered" | "read"): [number[], number[]] => [
    own.map((sample) => sample[moment]),
    peer.map((sample) => sample[moment]),
  ];
  yield versus("Start to first answer", peerServer, until("answered"), 0.1);
  yield versus("Start to first file read", peerServer, until("read"));
}
