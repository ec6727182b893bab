import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** How another release of the app differs. A test may change it at any time, as an update does. */
export interface Release {
  version: string;
  /** Changes the path or the body of a request. */
  request?(text: string): string;
  /** The fields that its answers lack. */
  omits?: string[];
  /** Changes each value in an answer. */
  answer?(key: string, value: unknown): unknown;
}

/** The real bridge, behind a proxy that makes it pass for another release. Gives the proxy's port. */
export async function passOffAs(release: Release, bridgePort: number): Promise<number> {
  async function forward(request: IncomingMessage) {
    const change = release.request ?? String;
    const passed = Object.entries(request.headers).filter(([name]) => /^(authorization|codedrop-)/.test(name));
    const answer = await fetch(`http://127.0.0.1:${bridgePort}${change(request.url ?? "")}`, {
      method: request.method,
      headers: Object.fromEntries(passed) as Record<string, string>,
      body: request.method === "POST" ? change(await text(request)) : undefined,
    });
    const body = JSON.stringify(await answer.json(), (key, value) => {
      if (release.omits?.includes(key)) return undefined;
      return key === "version" ? release.version : (release.answer?.(key, value) ?? value);
    });
    return { status: answer.status, body };
  }

  const server = createServer((request, response) => {
    forward(request).then(
      ({ status, body }) => response.writeHead(status, { "CodeDrop-Version": release.version }).end(body),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}
