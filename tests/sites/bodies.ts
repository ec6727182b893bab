/** The forms in which a stand-in's page writes an ask, and its server reads it. The text is where the site has it. */
import { gunzipSync, gzipSync } from "fflate";
import type { Ask, BodyForm } from "./protocol";
import { connectFrame, proto, protoField } from "./wires/binary";

interface Codec {
  write(ask: Ask): string | URLSearchParams | Uint8Array;
  read(body: Uint8Array): Ask;
}

const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
const field = (form: Uint8Array, name: string) => new URLSearchParams(text(form)).get(name) ?? "";

export const BODIES: Record<BodyForm, Codec> = {
  json: { write: (ask) => JSON.stringify(ask), read: (body) => JSON.parse(text(body)) },
  form: {
    write: ({ prompt = "", ...rest }) => new URLSearchParams({ prompt, rest: JSON.stringify(rest) }),
    read: (body) => ({ ...JSON.parse(field(body, "rest")), prompt: field(body, "prompt") }),
  },
  nestedForm: {
    write: (ask) => String(new URLSearchParams({ "f.req": JSON.stringify([null, JSON.stringify(ask)]) })),
    read: (body) => JSON.parse(JSON.parse(field(body, "f.req"))[1]),
  },
  protobuf: {
    write: ({ prompt, ...rest }) =>
      gzipSync(proto({ 1: { 2: rest.chat_session_id }, 2: { 2: rest.replyId, 3: prompt }, 99: JSON.stringify(rest) })),
    read(body) {
      const action = gunzipSync(body);
      return { ...JSON.parse(text(protoField(action, 99))), prompt: text(protoField(action, 2, 3)) };
    },
  },
  connect: {
    write: (ask) => connectFrame(new TextEncoder().encode(JSON.stringify(ask))),
    read: (body) => JSON.parse(text(body.subarray(5))),
  },
  socketEvent: {
    write: (item) => JSON.stringify({ session_id: item.chat_session_id, event: { type: "response.create", item } }),
    read: (body) => JSON.parse(text(body)).event.item,
  },
};
