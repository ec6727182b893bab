// Times both agents against one stand-in API, and prints the samples. It runs in a network that has only loopback.

import { ok } from "node:assert";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { peerProgram } from "./cache";
import { cleanUp } from "./ending";
import { cliBinary, Place } from "./place";
import { execute } from "./program";
import { interleave } from "./sampling";
import { source } from "./source";

const question = "What does prices.ts do?";
const answer = "It rounds prices.";

const events = (...data: unknown[]) => data.map((each) => `data: ${JSON.stringify(each)}\n\n`).join("");
const item = { type: "message", role: "assistant", id: "m", content: [{ type: "output_text", text: answer }] };
const streams: Record<string, string> = {
  "/v1/chat/completions": `${events({ choices: [{ index: 0, delta: { content: answer }, finish_reason: "stop" }] })}data: [DONE]\n\n`,
  "/v1/responses": events(
    { type: "response.created", response: { id: "r" } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: "r" } },
  ),
};

const arrivals: number[] = [];
const api = createServer(async (request, response) => {
  const body = await text(request);
  const stream = streams[request.url ?? ""];
  if (!stream || !body.includes(question)) return void response.writeHead(404).end();
  arrivals.push(performance.now());
  response.writeHead(200, { "content-type": "text/event-stream" }).end(stream);
});

const codexSettings = (address: string) => `
model = "bench"
model_provider = "loopback"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.loopback]
name = "Loopback"
base_url = "${address}"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
`;

try {
  ok(Object.keys(networkInterfaces()).join() === "lo", "There is a network besides loopback.");
  await once(api.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${(api.address() as AddressInfo).port}/v1`;
  const place = new Place().write("prices.ts", source(10_000));
  await execute(["git", "init", "--quiet"], place.setting);
  mkdirSync(join(place.home, ".codex"));
  writeFileSync(join(place.home, ".codex/config.toml"), codexSettings(address));
  const env = { ...place.setting.env, OPENAI_API_KEY: "bench" };

  const agent =
    (command: string[], more = {}) =>
    async () => {
      arrivals.length = 0;
      const start = performance.now();
      const { output } = await execute([...command, question], { cwd: place.root, env: { ...env, ...more } });
      ok(output.includes(answer) && arrivals[0], `${command[0]} did not give the answer: ${output}`);
      return arrivals[0] - start;
    };
  const ours = agent([cliBinary, "-p"], { OPENAI_BASE_URL: address, OPENAI_MODEL: "bench" });
  console.log(JSON.stringify(await interleave(11, ours, agent([process.execPath, peerProgram("codex"), "exec"]))));
} finally {
  api.close().closeAllConnections();
  await cleanUp();
}
