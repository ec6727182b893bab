#!/usr/bin/env node
// A TLS proxy on loopback, in place of a tunnel. It takes cloudflared's `--url` and prints its address as that does.
// Its certificate is made at $TUNNEL_CERTIFICATE, for clients to trust. Like a quick tunnel, it carries no event stream.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { request as forward } from "node:http";
import { createServer } from "node:https";

const target = process.argv[process.argv.indexOf("--url") + 1];
const certificate = process.env.TUNNEL_CERTIFICATE;
const key = `${certificate}.key`;
if (!existsSync(key)) {
  const kind = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=tunnel";
  const extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
  const args = [...`${kind} ${extensions}`.split(" "), "-keyout", key, "-out", certificate];
  execFileSync("openssl", args, { stdio: "pipe" });
}
writeFileSync(`${certificate}.pid`, String(process.pid));

const server = createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (request, response) => {
  const { method, headers, url } = request;
  const onward = forward(target, { method, headers, path: url }, (answer) => {
    if (answer.headers["content-type"]?.includes("event-stream")) return void response.writeHead(502).end();
    answer.on("error", () => response.destroy()).pipe(response.writeHead(answer.statusCode, answer.headers));
  });
  onward.on("error", () => (response.headersSent ? response.destroy() : response.writeHead(502).end()));
  response.on("close", () => onward.destroy());
  request.pipe(onward);
});
server.listen(Number(process.env.TUNNEL_PORT ?? 0), "127.0.0.1", () => {
  const address = `https://127.0.0.1:${server.address().port}`;
  console.error(`INF See the terms at https://terms.invalid/ first\nINF |  ${address}      |`);
  console.log(address);
});
