// A server behind the official SDK's OAuth routes. Prints its address. Lines of input void its access tokens
// (`expire`) or all of them (`revoke`), and each is echoed. A refresh token is good once.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { DemoInMemoryAuthProvider } from "@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js";
import { InvalidGrantError, InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { getOAuthProtectedResourceMetadataUrl, mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

class Provider extends DemoInMemoryAuthProvider {
  refreshTokens = new Set();

  issue({ client_id: clientId }) {
    const [token, refreshToken] = [`access-${randomUUID()}`, randomUUID()];
    this.tokens.set(token, { clientId, scopes: [], expiresAt: Date.now() + 3_600_000 });
    this.refreshTokens.add(refreshToken);
    return { access_token: token, refresh_token: refreshToken, token_type: "bearer", expires_in: 3600 };
  }

  async exchangeAuthorizationCode(client, code) {
    await super.exchangeAuthorizationCode(client, code);
    return this.issue(client);
  }

  async exchangeRefreshToken(client, token) {
    if (!this.refreshTokens.delete(token)) throw new InvalidGrantError("revoked");
    return this.issue(client);
  }

  verifyAccessToken(token) {
    return super.verifyAccessToken(token).catch(() => Promise.reject(new InvalidTokenError("void")));
  }
}

const provider = new Provider();
const app = createMcpExpressApp();
const listener = app.listen(0, "127.0.0.1");
await once(listener, "listening");
const url = new URL(`http://127.0.0.1:${listener.address().port}/mcp`);
app.use(mcpAuthRouter({ provider, issuerUrl: new URL(url.origin), resourceServerUrl: url }));
const guard = requireBearerAuth({ verifier: provider, resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(url) });
app.post("/mcp", guard, async (request, response) => {
  const server = new McpServer({ name: "guarded", version: "1" });
  server.registerTool("whoami", {}, () => ({ content: [{ type: "text", text: "a signed-in user" }] }));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response, request.body);
});
console.log(url.href);

for await (const order of createInterface({ input: process.stdin })) {
  provider.tokens.clear();
  if (order === "revoke") provider.refreshTokens.clear();
  console.log(order);
}
process.exit();
