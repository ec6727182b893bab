import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { spawn, type IPty } from "@lydell/node-pty";
import type { Mode, Turn, TurnList } from "../../extension/src/generated/bridge";

/** Without the space that follows it, which Windows draws as a move of the cursor. */
const PROMPT = "[y/n]";
const TIMEOUT_MS = 60_000;
const IS_WINDOWS = process.platform === "win32";

export function bridgeBinary(): string {
  const built = new URL(`../../target/debug/codedrop${IS_WINDOWS ? ".exe" : ""}`, import.meta.url);
  const binary = process.env.CODEDROP_BIN ?? fileURLToPath(built);
  if (!existsSync(binary))
    throw new Error(`${binary} is missing. Run \`cargo build -p codedrop\`, or set CODEDROP_BIN.`);
  return binary;
}

export interface BridgeOptions {
  /** The name of the project's folder. */
  folder?: string;
  files?: Record<string, string | Buffer>;
  mode?: Mode;
  /** Answers yes to everything that the bridge asks. */
  approveAll?: boolean;
}

export async function startBridge(options: BridgeOptions = {}): Promise<Bridge> {
  const bridge = new Bridge(await mkdtemp(join(tmpdir(), "codedrop-bridge-")), options);
  await mkdir(bridge.project);
  for (const [path, text] of Object.entries(options.files ?? {})) {
    await mkdir(dirname(join(bridge.project, path)), { recursive: true });
    await writeFile(join(bridge.project, path), text);
  }
  await bridge.start();
  return bridge;
}

/** `codedrop serve` on a scratch project, in a terminal where the test answers it. */
export class Bridge {
  readonly token = randomUUID();
  readonly project: string;
  port = 0;
  /** What the terminal has shown since the bridge last started. */
  output = "";
  /** Set while the bridge runs. */
  private terminal: IPty | undefined;
  private readonly events = new EventEmitter();
  private answered = 0;

  constructor(
    private readonly scratch: string,
    private readonly options: BridgeOptions,
  ) {
    this.project = join(scratch, options.folder ?? "garden");
  }

  async start(): Promise<void> {
    const { mode = "default", approveAll } = this.options;
    const args = ["serve", "--port", String(this.port), "--cwd", ".", "--permission-mode", mode];
    const env = { CODEDROP_HOME: join(this.scratch, "home"), CODEDROP_TOKEN: this.token, CODEDROP_LANG: "en" };
    this.terminal = spawn(bridgeBinary(), args, { cwd: this.project, env: { ...process.env, ...env }, cols: 200 });
    this.output = "";
    this.answered = 0;
    this.terminal.onData((text) => {
      this.output += stripVTControlCharacters(text);
      if (approveAll && this.asked > this.answered) this.type("y");
      this.events.emit("output");
    });
    this.terminal.onExit(() => {
      this.terminal = undefined;
      this.events.emit("exit");
    });
    this.port = Number(await this.until(() => /Listening on http:\/\/127\.0\.0\.1:(\d+)\s/.exec(this.output)?.[1]));
  }

  /** Ends the bridge with no chance to tidy up. */
  async kill(): Promise<void> {
    if (!this.terminal) return;
    // Windows has no signals, and always ends a program so.
    this.terminal.kill(IS_WINDOWS ? undefined : "SIGKILL");
    await once(this.events, "exit");
  }

  async close(): Promise<void> {
    await this.kill();
    await rm(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  /** How many questions the bridge has asked since it last started. */
  get asked(): number {
    return this.output.split(PROMPT).length - 1;
  }

  /** Waits for a question that is not answered yet, and types `answer`: `y`, or `n` and a note. */
  async answer(answer: string): Promise<void> {
    await this.until(() => this.asked > this.answered);
    this.type(answer);
  }

  /** Types `line` while nothing is being asked. */
  typeAhead(line: string): void {
    this.type(line);
  }

  read(path: string): Promise<string> {
    return readFile(join(this.project, path), "utf8");
  }

  /** The turns of the conversation that `firstMessage` opened. */
  async turns(firstMessage: string | undefined): Promise<Turn[]> {
    const conversation = /\[CodeDrop conversation (\S+)\]\s*$/.exec(firstMessage ?? "")?.[1];
    const headers = { Authorization: `Bearer ${this.token}` };
    const response = await fetch(`http://127.0.0.1:${this.port}/v1/conversations/${conversation}/turns`, { headers });
    return ((await response.json()) as TurnList).turns;
  }

  /** What `codedrop doctor` says about `topic`. */
  check(topic: string): unknown {
    const env = {
      CODEDROP_HOME: join(this.scratch, "home"),
      CODEDROP_PORT: String(this.port),
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(this.scratch, "no-bus")}`,
    };
    const options = { env, cwd: this.project, encoding: "utf8" } as const;
    const { stdout } = spawnSync(bridgeBinary(), ["doctor", "--output-format", "json"], options);
    return (JSON.parse(stdout) as { checks: { topic: string }[] }).checks.find((check) => check.topic === topic);
  }

  private type(answer: string): void {
    this.answered = this.asked;
    this.terminal?.write(`${answer}\r`);
  }

  private async until<Value>(probe: () => Value | undefined | false): Promise<Value> {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    for (;;) {
      const value = probe();
      if (value) return value;
      if (!this.terminal) throw new Error(`The bridge is not running. Its terminal showed:\n${this.output}`);
      await once(this.events, "output", { signal }).catch(() => {
        throw new Error(`The bridge did not get there. Its terminal shows:\n${this.output}`);
      });
    }
  }
}
