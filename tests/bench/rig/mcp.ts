import { launch, type Running, type Setting } from "./program";

interface McpResponse {
  id?: number;
  result?: { content?: { text?: string }[]; isError?: boolean; tools?: unknown[] };
  error?: { message: string };
}

export const line = (message: object) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

export const greeting = {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "bench", version: "1" },
};

/** The least that speaks MCP over stdio. Both servers get this one, and an SDK's own cost would hide their difference. */
export class McpClient {
  readonly server: Running;
  #id = 0;
  #answered: (answer: McpResponse) => void = () => {};

  constructor(command: string[], setting: Setting) {
    this.server = launch(command, setting);
    let unread = "";
    this.server.child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const lines = (unread + text).split("\n");
      unread = lines.pop() ?? "";
      for (const each of lines) {
        const answer = JSON.parse(each) as McpResponse;
        if (answer.id === this.#id) this.#answered(answer);
      }
    });
    void this.server.ended.then(() => this.#answered({ error: { message: `It ended. ${this.server.errors()}` } }));
  }

  /** Sends a request and gives its result. Only one may be under way at a time. */
  async request(method: string, params: object = {}) {
    const { result, error } = await new Promise<McpResponse>((resolve) => {
      this.#answered = resolve;
      this.server.child.stdin.write(line({ id: ++this.#id, method, params }));
    });
    if (!result) throw new Error(`${method}: ${error?.message}`);
    return result;
  }

  async initialize(): Promise<this> {
    await this.request("initialize", greeting);
    this.server.child.stdin.write(line({ method: "notifications/initialized" }));
    return this;
  }

  /** Calls a tool that must succeed. */
  async call(name: string, args: object): Promise<{ ms: number; text: string }> {
    const start = performance.now();
    const { content = [], isError } = await this.request("tools/call", { name, arguments: args });
    const ms = performance.now() - start;
    const text = content.map((part) => part.text).join("");
    if (isError) throw new Error(`${name}: ${text}`);
    return { ms, text };
  }
}
