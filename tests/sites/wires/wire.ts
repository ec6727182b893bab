import type { Action, Ask, BodyForm, Channel, Message, Outcome, Refusal } from "../protocol";

export type Piece = string | Uint8Array;

export interface Exchange {
  ask: Ask;
  reply: Message;
}

/** How one site takes a message, and writes its reply to the network. */
export interface Wire {
  host: string;
  chatPath: string;
  body?: BodyForm;
  channel?: Channel;
  path(action: Action): string;
  /** Opens the stream, with as much of the reply as there is. */
  start(exchange: Exchange): Piece;
  piece(text: string, exchange: Exchange): Piece;
  end(outcome: Exclude<Outcome, "dropped">, exchange: Exchange): Piece;
  /** The refusals that the site sends with status 200. Any other is a 429. */
  refusals?: Partial<Record<Refusal, string>>;
}

export function event(data: unknown, name?: string): string {
  return `${name ? `event: ${name}\n` : ""}data: ${JSON.stringify(data)}\n\n`;
}

export function line(data: unknown): string {
  return `${JSON.stringify(data)}\n`;
}
