import { ok } from "node:assert";
import { join } from "node:path";
import { peerProgram } from "./cache";
import { McpClient } from "./mcp";
import { Place } from "./place";
import { source } from "./source";

export const peerServer = "The filesystem server";

export interface Server {
  start(): Promise<McpClient>;
  /** Reads the 10 KB file, and gives the time. */
  read(client: McpClient): Promise<number>;
}

/** `codedrop mcp` and the filesystem server, on one project with a 10 KB file. */
export function servers(): [ours: Server, theirs: Server] {
  const content = source(10_000);
  const place = new Place().write("prices.ts", content);
  const reader = (tool: string) => async (client: McpClient) => {
    const { ms, text } = await client.call(tool, { path: join(place.root, "prices.ts") });
    ok(text.includes(content.trimEnd()), `${tool} gave something else: ${text}`);
    return ms;
  };
  const peer = [process.execPath, peerProgram("mcp-server-filesystem"), place.root];
  return [
    { start: () => place.mcp(), read: reader("read_file") },
    { start: () => new McpClient(peer, place.setting).initialize(), read: reader("read_text_file") },
  ];
}
