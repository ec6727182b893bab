import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { until } from "../../desktop/rig/wait";
import { Bridge } from "./bridge";
import { scratch } from "./cache";
import { McpClient } from "./mcp";
import { execute, launch, metered, peakIn } from "./program";

export const cliBinary = process.env.CODEDROP_BIN ?? "";
export const acceptEdits = ["--permission-mode", "acceptEdits"];

/** A project, a new one unless `root` is given, with a home and a data folder of its own. */
export class Place {
  readonly home = scratch();
  readonly data = join(this.home, "data");
  readonly setting;

  constructor(readonly root = scratch()) {
    const env = { PATH: process.env.PATH, LANG: "C.UTF-8", HOME: this.home, CODEDROP_HOME: this.data };
    this.setting = { cwd: root, env };
  }

  write(path: string, content: string): this {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    writeFileSync(join(this.root, path), content);
    return this;
  }

  read = (path: string) => readFileSync(join(this.root, path), "utf8");

  /** Runs the command line, and gives its time, peak memory and output. */
  async cli(args: string[], input = "") {
    const { ms, output, errors } = await execute(metered([cliBinary, ...args]), this.setting, input);
    return { ms, mib: peakIn(errors), output };
  }

  /** Applies a reply, and fails unless every call is `ok`. */
  apply = (reply: string) => this.cli(["apply", ...acceptEdits], reply);

  mcp = (...flags: string[]) => new McpClient([cliBinary, "mcp", ...flags], this.setting).initialize();

  async serve() {
    const token = randomUUID();
    const command = [cliBinary, "serve", "--port", "0", "--cwd", this.root, ...acceptEdits];
    const server = launch(command, { ...this.setting, env: { ...this.setting.env, CODEDROP_TOKEN: token } });
    const port = await until("the bridge", () => /127\.0\.0\.1:(\d+)\s/.exec(server.errors())?.[1]);
    return { server, bridge: new Bridge(Number(port), token) };
  }
}
