import { randomInt } from "node:crypto";
import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Server } from "node:net";
import { until } from "./wait";

export async function occupyPort(port = 0): Promise<Server> {
  // A caller that is ended resets its connection.
  const server = createServer((socket) => socket.on("error", () => undefined)).listen(port, "127.0.0.1");
  await once(server, "listening");
  return server;
}

export const portOf = (server: Server) => (server.address() as AddressInfo).port;

/** Below the ports that a system hands out by itself, so that no other test is given it while a program restarts. */
export async function freePort(): Promise<number> {
  const server = await until("a free port", () => occupyPort(randomInt(20_000, 32_768)));
  const port = portOf(server);
  await once(server.close(), "close");
  return port;
}

export function isOpen(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
