import { peak } from "../rig/proc";
import { growth, number } from "../rig/report";
import { interleave, repeat } from "../rig/sampling";
import { servers } from "../rig/servers";

const usual = 1000;

async function readerAfter(calls: number) {
  const [ours] = servers();
  const client = await ours.start();
  await repeat(calls, () => ours.read(client));
  return async () => ({ ms: await ours.read(client), mib: peak(client.server.pid) });
}

export default async function* () {
  const samples = await interleave(51, await readerAfter(usual), await readerAfter(usual * 10));
  yield growth("Read a file, late in one MCP connection", `${number(usual)} → ${number(usual * 10)} calls`, samples, 2);
}
