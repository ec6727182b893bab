// Stands between the conformance suite and the bridge, given as an entry of `mcpServers`. Prints its address.
// The suite can send no token, and calls tools of fixed names: those become real calls. Answers pass untouched.
import { createServer, request as forward } from "node:http";
import { text } from "node:stream/consumers";

const entry = JSON.parse(process.argv[2]);
const bridge = new URL(entry.url);
const calls = {
  test_simple_text: { name: "read_file", arguments: { path: "a.txt" } },
  test_error_handling: { name: "read_file", arguments: { path: "missing.txt" } },
};

const server = createServer(async (request, response) => {
  const own = `127.0.0.1:${server.address().port}`;
  const pairs = Object.entries(request.headers).filter(([name]) => name !== "content-length");
  const headers = Object.fromEntries(pairs.map(([name, value]) => [name, value.replace(own, bridge.host)]));
  const message = JSON.parse((await text(request)) || "null");
  if (message?.method === "tools/call") Object.assign(message.params, calls[message.params.name]);
  const onward = forward(bridge, { method: request.method, headers: { ...headers, ...entry.headers } }, (answer) => {
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    answer.on("error", () => response.destroy()).pipe(response);
  });
  onward.on("error", () => response.destroy()).end(message ? JSON.stringify(message) : undefined);
  response.on("close", () => onward.destroy());
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
