import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { answerOf, type Model } from "../sites/model";

const MODEL = "scripted";
const PIECES = 6;
const PIECE_MS = 150;

const FIXED_ANSWERS = {
  "/v1/models": {
    object: "list",
    data: [{ id: MODEL, object: "model", owned_by: "tests" }],
    models: [{ name: MODEL }],
  },
  // llama.cpp's page asks what its server has loaded.
  "/props": {
    role: "model",
    model_path: MODEL,
    total_slots: 1,
    modalities: { vision: false, audio: false },
    default_generation_settings: { n_ctx: 131072, params: {} },
  },
};

const textOf = ({ content }) => (Array.isArray(content) ? content.map(({ text }) => text).join("\n") : content);

/** A scripted model behind OpenAI's chat API. It passes every other request to the port `behind`. */
export async function startApi(model: Model, behind: number) {
  /** The last message of each request for a reply, as the model got it. */
  const received: string[] = [];

  async function complete(request, response) {
    const { messages, stream } = await json(request);
    // The pages ask for titles and tags without streaming.
    if (!stream) return sendJson(response, { choices: [{ message: { role: "assistant", content: "A chat" } }] });

    const message = textOf(messages.findLast(({ role }) => role === "user"));
    const { text = "", thinking, hold } = answerOf(model, received.push(message) - 1, message);
    const send = (delta, finish_reason = null) =>
      response.write(`data: ${JSON.stringify({ model: MODEL, choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    if (thinking) send({ role: "assistant", reasoning_content: thinking });
    const characters = [...text];
    const size = Math.ceil(characters.length / PIECES);
    for (let start = 0; start < characters.length; start += size) {
      await delay(PIECE_MS);
      send({ content: characters.slice(start, start + size).join("") });
    }
    await hold;
    send({}, "stop");
    response.end("data: [DONE]\n\n");
  }

  const server = createServer((request, response) => {
    const { method, url, headers } = request;
    const path = url.replace(/\?.*/, "");
    if (path in FIXED_ANSWERS) return sendJson(response, FIXED_ANSWERS[path]);
    if (path === "/v1/chat/completions") return complete(request, response).catch(() => response.destroy());
    const passed = forward({ host: "127.0.0.1", port: behind, method, path: url, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(passed.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: server.address().port, received, close: () => void server.close().closeAllConnections() };
}

function sendJson(response, value) {
  response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(value));
}
