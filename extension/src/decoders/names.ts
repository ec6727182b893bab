export const DECODER_NAMES = ["chatgpt", "deepseek", "claude", "qwen"] as const;
