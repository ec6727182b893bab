import type { Outcome, Refusal } from "./protocol";

export interface Answer {
  text?: string;
  thinking?: string;
  /** Qwen shows this beside `text`, and the user must press Prefer 1 or Prefer 2. */
  rival?: string;
  /** With a refusal, the site turns the message down and does not record it. */
  ending?: Outcome | Refusal;
  /** The reply stalls after its text, just before its end, until this settles. */
  hold?: Promise<unknown>;
}

/** A reply's Markdown, an answer with more to it, or a function from the user's message to either. */
export type Script = string | Answer | ((message: string) => string | Answer);

/** The scripts for the site's replies, in order. The last one serves for all that follow. */
export type Model = readonly Script[];

export function answerOf(model: Model, index: number, message: string): Answer {
  const script = model[Math.min(index, model.length - 1)] ?? "";
  const answer = typeof script === "function" ? script(message) : script;
  return typeof answer === "string" ? { text: answer } : answer;
}

/** One call as the prompt teaches it, with its content block if it has one. */
export function call(tool: string, args: Record<string, string | number> = {}, content?: string): string {
  const lines = Object.entries({ tool, ...args }).map(([key, value]) => `${key}: ${value}`);
  const block = content === undefined ? [] : ["````", content.replace(/\n$/, ""), "````"];
  return ["```codedrop", ...lines, "```", ...block].join("\n");
}

/** A promise for `Answer.hold`, and the function that lets the reply end. */
export function gate(): { hold: Promise<void>; open(): void } {
  let open = () => {};
  const hold = new Promise<void>((resolve) => (open = resolve));
  return { hold, open };
}
