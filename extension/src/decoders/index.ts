import type { Site } from "../sites/site";
import { chatgpt } from "./chatgpt";
import { claude } from "./claude";
import type { Decoder } from "./decoder";
import { deepseek } from "./deepseek";
import { grok } from "./grok";
import type { DECODER_NAMES } from "./names";
import { qwen } from "./qwen";
import { zai } from "./zai";

const decoders: Record<(typeof DECODER_NAMES)[number], Decoder> = { chatgpt, deepseek, claude, qwen, zai, grok };

export function decoderOf({ decoder }: Pick<Site, "decoder">): Decoder | undefined {
  return decoder && decoders[decoder];
}
