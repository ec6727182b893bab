import { randomUUID } from "node:crypto";
import type { Opening, ProjectList, Turn, TurnState } from "../../../extension/src/generated/bridge";

/** The HTTP door, with no polling. */
export class Bridge {
  constructor(
    readonly port: number,
    readonly token: string,
  ) {}

  async json<Answer>(path: string, body?: object): Promise<Answer> {
    const response = await fetch(`http://127.0.0.1:${this.port}/v1/${path}`, {
      headers: { authorization: `Bearer ${this.token}`, "content-type": "application/json" },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return (await response.json()) as Answer;
  }

  /** Starts a conversation in the only project. */
  async converse(): Promise<string> {
    const { projects } = await this.json<ProjectList>("projects");
    const start = { project: projects[0]?.id, request: "Please mend the prices", site: "ChatGPT", code: false };
    return (await this.json<Opening>("conversations", start)).id;
  }

  reply = (conversation: string, text: string) =>
    this.json<Turn>(`conversations/${conversation}/turns`, { reply_id: randomUUID(), text, source: "stream" });

  async reach(state: TurnState, turn: Turn): Promise<Turn> {
    while (turn.state !== state) {
      if (turn.state === "done") throw new Error(`The turn ended early: ${turn.message}`);
      turn = await this.json<Turn>(`turns/${turn.id}?wait=20&after=${turn.revision}`);
    }
    return turn;
  }
}
