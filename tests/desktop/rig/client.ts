import { randomUUID } from "node:crypto";
import extension from "../../../extension/package.json";
import type { App } from "./app";
import type { Project } from "./project";
import { until } from "./wait";

/** Speaks to the app's bridge as the extension does, for tests that are about the windows. */
export class Client {
  token = "";
  readonly #turns: string[] = [];

  constructor(
    private readonly app: App,
    public version = extension.version,
  ) {}

  fetch(path: string, body?: object): Promise<Response> {
    const headers = { authorization: `Bearer ${this.token}`, "content-type": "application/json", connection: "close" };
    return fetch(`http://127.0.0.1:${this.app.port}/v1/${path}`, {
      headers: { ...headers, "codedrop-extension": this.version },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
  }

  async json(path: string, body?: object) {
    const response = await this.fetch(path, body);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  }

  async pair(button = "Connect", look?: (code: string) => Promise<unknown>): Promise<this> {
    const { id, code } = await this.json("pair", { name: "Chrome on Linux" });
    const dialog = await this.app.dialog(code);
    await look?.(code);
    await dialog.click(button);
    this.token = await until("the token", async () => (await this.json("pair", { id })).token);
    return this;
  }

  async chat(project: Project, request = "Please help", site = "ChatGPT") {
    const { projects } = await this.json("projects");
    const start = { project: projects.find(({ name }: { name: string }) => name === project.name).id, request, site };
    const { id: conversation } = await this.json("conversations", { ...start, code: false });

    /** The turn whose result the next reply answers. */
    let answers: string | undefined;

    /** Sends a reply. The result waits for its turn to be done. */
    const reply = async (...parts: string[]) => {
      const body = { reply_id: randomUUID(), text: parts.join("\n"), source: "stream", answers };
      const { id } = await this.json(`conversations/${conversation}/turns`, body);
      this.#turns.push(id);
      answers = id;
      const done = () =>
        until("the turn to end", async () => {
          const turn = await this.json(`turns/${id}`);
          return turn.state === "done" && turn;
        });
      return { id, done, statuses: async () => (await done()).results.map(({ status }: { status: string }) => status) };
    };

    /** Sends a reply and approves it in the dialog that shows its first words. */
    const approved = async (said: string, ...calls: string[]) => {
      const turn = await reply(said, ...calls);
      await (await this.app.dialog(said)).click("Approve");
      return turn;
    };

    /** Begins another task in this chat. */
    const followUp = (request: string) => this.json(`conversations/${conversation}/messages`, { request });

    return { project, reply, approved, request: followUp };
  }

  /** So that a test that fails leaves no question for the next. */
  async cancelAll(): Promise<void> {
    for (const id of this.#turns.splice(0)) await this.fetch(`turns/${id}/cancel`, {});
  }
}
