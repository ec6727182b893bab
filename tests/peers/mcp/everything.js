// server-everything's own HTTP server, on a free loopback port. Prints its address.
import { Server } from "node:http";

const { listen } = Server.prototype;
const print = console.log;
console.log = () => {};
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => print(`http://127.0.0.1:${this.address().port}/mcp`));
};
await import("@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js");
