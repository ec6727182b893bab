/** Binary framing: gzip, and the frames of the Connect protocol. */
import { gunzipSync } from "fflate";

/** A byte of flags, then the payload's length in four bytes, big end first. */
const HEADER_BYTES = 5;
const GZIPPED = 1;
const TRAILER = 2;

export function startsFrame(bytes: Uint8Array): boolean {
  return (bytes[0] ?? Infinity) <= (GZIPPED | TRAILER);
}

/** The bytes, inflated if they are gzip. Gives nothing for gzip that is broken. */
export function inflated(bytes: Uint8Array): Uint8Array | undefined {
  try {
    return bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes;
  } catch {
    return undefined;
  }
}

/** Splits a body that arrives in any pieces into the payloads of its frames. */
export class FrameSplitter {
  /** A frame could not be inflated. */
  damaged = false;
  private pieces: Uint8Array[] = [];
  private length = 0;
  private needed = HEADER_BYTES;

  /** Gives the payloads that `piece` completes. The trailer, which holds no message, is left out. */
  take(piece: Uint8Array): Uint8Array[] {
    this.pieces.push(piece);
    this.length += piece.length;
    if (this.length < this.needed) return [];

    const payloads: Uint8Array[] = [];
    let rest = this.joined();
    while (rest.length >= (this.needed = frameLength(rest))) {
      const isTrailer = ((rest[0] ?? 0) & TRAILER) !== 0;
      const payload = inflated(rest.subarray(HEADER_BYTES, this.needed));
      if (!payload) this.damaged = true;
      else if (!isTrailer) payloads.push(payload);
      rest = rest.subarray(this.needed);
    }
    this.pieces = [rest];
    this.length = rest.length;
    return payloads;
  }

  private joined(): Uint8Array {
    const whole = new Uint8Array(this.length);
    let offset = 0;
    for (const piece of this.pieces) {
      whole.set(piece, offset);
      offset += piece.length;
    }
    return whole;
  }
}

/** The length of the frame that `bytes` begin, as far as they tell. */
function frameLength(bytes: Uint8Array): number {
  if (bytes.length < HEADER_BYTES) return HEADER_BYTES;
  return HEADER_BYTES + new DataView(bytes.buffer, bytes.byteOffset).getUint32(1);
}
