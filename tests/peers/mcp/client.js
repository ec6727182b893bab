// The official SDK as a client, driven by lines of JSON. Its arguments are the era and an entry of `mcpServers`.
import { createInterface } from "node:readline";

const [era, entry] = [process.argv[2], JSON.parse(process.argv[3])];
const modules = {
  2025: ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"],
  2026: ["client", "client/stdio"],
}[era];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));

const print = (event) => console.log(JSON.stringify(event));
const pinned = era === "2026" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const client = new sdk.Client({ name: `sdk-${era}`, version: "1" }, pinned);
client.fallbackNotificationHandler = async ({ method }) => print({ notification: method });
await client.connect(
  entry.url
    ? new sdk.StreamableHTTPClientTransport(new URL(entry.url), { requestInit: { headers: entry.headers } })
    : new sdk.StdioClientTransport({ ...entry, env: process.env }),
);
print({ instructions: client.getInstructions() });

let controller;
const orders = {
  list: async () => print(await client.listTools()),
  cancel: () => controller.abort(),
  call(params) {
    controller = new AbortController();
    const options = { signal: controller.signal, onprogress: ({ message }) => print({ progress: message }) };
    const calling = era === "2026" ? client.callTool(params, options) : client.callTool(params, undefined, options);
    calling.then(
      (result) => print({ result }),
      (error) => print({ result: { failure: String(error) } }),
    );
  },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { order, ...params } = JSON.parse(line);
  await orders[order](params);
}
await client.close();
