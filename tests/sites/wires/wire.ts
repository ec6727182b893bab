import type { Action, Message, Outcome } from "../protocol";

/** How one site writes a reply to the network. Each function gives event-stream text. */
export interface Wire {
  host: string;
  chatPath: string;
  path(action: Action): string;
  /** Opens the stream, with as much of `reply` as there is. */
  start(chat: string, prompt: string, reply: Message): string;
  piece(text: string): string;
  end(outcome: Exclude<Outcome, "dropped">): string;
  /** How the site turns a message down when a quota is used up. */
  limit: { status: number; body: string };
}

export function event(data: unknown, name?: string): string {
  return `${name ? `event: ${name}\n` : ""}data: ${JSON.stringify(data)}\n\n`;
}

export const tooManyRequests = { status: 429, body: JSON.stringify({ detail: "Too many requests" }) };
