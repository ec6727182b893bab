import type { IncomingMessage, ServerResponse } from "node:http";
import { connectFrame } from "./wires/binary";
import type { Piece } from "./wires/wire";

/** So few that every reply spans several requests. */
const FRAMES_A_REQUEST = 2;

/** Claude.ai's timeline: frames that a page reads through one request after another, each from where the last ended. */
export class Timeline {
  private readonly frames: Piece[] = [];
  private readonly readers = new Set<() => void>();

  add(frame: Piece): void {
    this.frames.push(frame);
    for (const catchUp of this.readers) catchUp();
  }

  serve(request: IncomingMessage, response: ServerResponse): void {
    let version = Number(request.url?.split("?")[1] || this.frames.length);
    const last = version + FRAMES_A_REQUEST;
    const catchUp = () => {
      for (; version < Math.min(last, this.frames.length); version++) response.write(this.frames[version]);
      if (version < last) return;
      this.readers.delete(catchUp);
      response.end(connectFrame(Buffer.from(JSON.stringify({ version })), 2));
    };
    response.writeHead(200, { "Content-Type": "application/connect+proto" });
    response.on("close", () => this.readers.delete(catchUp));
    this.readers.add(catchUp);
    catchUp();
  }
}
