// The official SDK as an editor, driven by lines of JSON. It starts the agent that its arguments name.
// `{ call, params }` makes a request, `{ notify, params }` sends a notification, and `{ choose }` answers a question.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Readable, Writable } from "node:stream";
import { client, methods, ndJsonStream } from "@agentclientprotocol/sdk";

const print = (event) => console.log(JSON.stringify(event));
const agent = spawn(process.argv[2], process.argv.slice(3), { stdio: ["pipe", "pipe", "inherit"] });
const exited = once(agent, "exit");
const questions = [];

await client({ name: "test editor" })
  .onNotification(methods.client.session.update, ({ params }) => print({ update: params.update }))
  .onRequest(methods.client.session.requestPermission, ({ params }) => {
    print({ question: params });
    return new Promise((answer) => questions.push(answer));
  })
  .connectWith(ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout)), async (context) => {
    for await (const line of createInterface({ input: process.stdin })) {
      const { call, notify, params, choose } = JSON.parse(line);
      if (notify) await context.notify(notify, params);
      else if (call) {
        context.request(call, params).then(
          (answer) => print({ answer }),
          ({ message }) => print({ answer: { failure: message } }),
        );
      } else
        questions.shift()({ outcome: choose ? { outcome: "selected", optionId: choose } : { outcome: "cancelled" } });
    }
  });
agent.stdin.end();
print({ exit: (await exited)[0] });
