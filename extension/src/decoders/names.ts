/** The decoders that a site file may name. They are listed apart so that checking a file loads none of them. */
export const DECODER_NAMES = ["chatgpt", "deepseek", "claude", "qwen", "zai", "grok"] as const;
