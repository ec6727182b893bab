import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { gzipSync } from "fflate";

type Value = number | string | Fields;

/** A protobuf message by field number. A list repeats its field. */
export interface Fields {
  [field: number]: Value | Value[] | undefined;
}

export function proto(fields: Fields): Uint8Array {
  const writer = new BinaryWriter();
  for (const [field, values] of Object.entries<Fields[number]>({ ...fields })) {
    for (const value of [values ?? []].flat()) {
      if (typeof value === "number") writer.tag(Number(field), WireType.Varint).int64(value);
      else
        writer
          .tag(Number(field), WireType.LengthDelimited)
          .bytes(typeof value === "string" ? new TextEncoder().encode(value) : proto(value));
    }
  }
  return writer.finish();
}

/** A frame of the Connect protocol. The flag 1 gzips it, and 2 makes it the last. */
export function connectFrame(payload: Uint8Array, flags = 0): Uint8Array {
  const bytes = flags & 1 ? gzipSync(payload) : payload;
  const frame = new Uint8Array(5 + bytes.length);
  frame[0] = flags;
  new DataView(frame.buffer).setUint32(1, bytes.length);
  frame.set(bytes, 5);
  return frame;
}

/** The bytes at a path of field numbers. */
export function protoField(message: Uint8Array, field?: number, ...rest: number[]): Uint8Array {
  if (field === undefined) return message;
  const reader = new BinaryReader(message);
  while (reader.pos < reader.len) {
    const [number, type] = reader.tag();
    if (number === field) return protoField(reader.bytes(), ...rest);
    reader.skip(type);
  }
  return new Uint8Array();
}
