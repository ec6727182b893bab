import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";

type Value = number | Uint8Array;

/** A protobuf message, read by field number with no schema. A field that is missing or of another type is empty. */
export class ProtoMessage {
  private constructor(private readonly fields: ReadonlyMap<number, Value[]>) {}

  /** Reads a message, or gives nothing if the bytes are not one. */
  static parse(bytes: Uint8Array): ProtoMessage | undefined {
    const fields = new Map<number, Value[]>();
    const reader = new BinaryReader(bytes);
    try {
      while (reader.pos < reader.len) {
        const [field, type] = reader.tag();
        const values = fields.get(field) ?? [];
        fields.set(field, values);
        if (type === WireType.Varint) values.push(Number(reader.int64()));
        else if (type === WireType.LengthDelimited) values.push(reader.bytes());
        else if (type === WireType.Bit32 || type === WireType.Bit64) reader.skip(type);
        else return undefined;
      }
    } catch {
      return undefined;
    }
    return new ProtoMessage(fields);
  }

  /** The contents of every field that holds a string, bytes or a message. */
  contents(): Uint8Array[] {
    return [...this.fields.keys()].flatMap((field) => this.bytes(field));
  }

  number(field: number): number {
    return this.fields.get(field)?.findLast((value) => typeof value === "number") ?? 0;
  }

  text(field: number): string {
    return this.texts(field).at(-1) ?? "";
  }

  texts(field: number): string[] {
    return this.bytes(field).map((bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes));
  }

  message(field: number): ProtoMessage | undefined {
    return this.messages(field).at(-1);
  }

  messages(field: number): ProtoMessage[] {
    return this.bytes(field).flatMap((bytes) => ProtoMessage.parse(bytes) ?? []);
  }

  private bytes(field: number): Uint8Array[] {
    return this.fields.get(field)?.filter((value) => typeof value !== "number") ?? [];
  }
}
