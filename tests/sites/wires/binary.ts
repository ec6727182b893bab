import { gzipSync } from "node:zlib";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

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
          .bytes(typeof value === "string" ? Buffer.from(value) : proto(value));
    }
  }
  return writer.finish();
}

/** A frame of the Connect protocol. The flag 1 gzips it, and 2 makes it the last. */
export function connectFrame(payload: Uint8Array, flags = 0): Buffer {
  const bytes = flags & 1 ? gzipSync(payload) : payload;
  const header = Buffer.of(flags, 0, 0, 0, 0);
  header.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([header, bytes]);
}
