// A server of the official SDK that speaks only revision 2026-07-28. With `http` it needs a key, and prints its address.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

function doubling() {
  const server = new McpServer({ name: "sessionless", version: "1" });
  const inputSchema = fromJsonSchema({ type: "object", properties: { n: { type: "number" } } });
  server.registerTool("double", { inputSchema }, ({ n }) => ({
    content: [{ type: "text", text: `twice is ${n * 2}` }],
  }));
  return server;
}

if (process.argv[2] === "http") {
  const handler = createMcpHandler(doubling, { legacy: "reject" });
  const server = createServer(async (request, response) => {
    const { method, headers, url } = request;
    if (headers.authorization !== "Bearer open-sesame") {
      return void response.writeHead(401, { "www-authenticate": "Bearer" }).end();
    }
    const body = method === "POST" ? await buffer(request) : undefined;
    const answer = await handler.fetch(new Request(`http://${headers.host}${url}`, { method, headers, body }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  });
  server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
} else {
  serveStdio(doubling, { legacy: "reject" });
}
