// The official SDK as a client, driven by lines of JSON. Its arguments are the era and an entry of `mcpServers`.
// With `"oauth": true` in the entry, it registers and signs in as a chat's site would.
import { createInterface } from "node:readline";
import { browse } from "./browser.js";

const [era, entry] = [process.argv[2], JSON.parse(process.argv[3])];
const modules = {
  2025: ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"],
  2026: ["client", "client/stdio"],
}[era];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));
const print = (event) => console.log(JSON.stringify(event));

const kept = {};
const redirectUrl = "https://chat.invalid/callback";
const authProvider = entry.oauth && {
  redirectUrl,
  clientMetadata: { client_name: `sdk-${era}`, redirect_uris: [redirectUrl] },
  state: () => "a state & more",
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void print({ tokens: (kept.tokens = tokens) }),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (state) => void (kept.discovery = state),
  invalidateCredentials: (scope) => void (kept[scope] = undefined),
  redirectToAuthorization: (page) => void (kept.page = page),
};

async function connect() {
  const pinned = era === "2026" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
  const client = new sdk.Client({ name: `sdk-${era}`, version: "1" }, pinned);
  client.fallbackNotificationHandler = async ({ method }) => print({ notification: method });
  const options = { requestInit: { headers: entry.headers }, authProvider };
  const transport = entry.url
    ? new sdk.StreamableHTTPClientTransport(new URL(entry.url), options)
    : new sdk.StdioClientTransport({ ...entry, env: process.env });
  try {
    await client.connect(transport);
  } catch (error) {
    const { page } = kept;
    if (!page) throw error;
    delete kept.page;
    const see = (html) => html.includes("<code>") && print({ code: html.match(/<code>(\d+)/)[1] });
    const { searchParams } = await browse(page, redirectUrl, see);
    if (searchParams.get("state") !== authProvider.state()) throw new Error("The state was lost.", { cause: error });
    await transport.finishAuth(era === "2026" ? searchParams : searchParams.get("code"));
    return connect();
  }
  print({ instructions: client.getInstructions() });
  return client;
}

let client = await connect();
let controller;
const orders = {
  connect: async () => (client = await connect()),
  list: async () => print(await client.listTools()),
  cancel: () => controller.abort(),
  call({ timeout, ...params }) {
    controller = new AbortController();
    const options = { timeout, signal: controller.signal, onprogress: ({ message }) => print({ progress: message }) };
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
