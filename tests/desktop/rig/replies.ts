/** A call as a model writes it. */
export const call = (tool: string, args: object = {}) =>
  `\`\`\`codedrop\n${JSON.stringify({ tool, ...args })}\n\`\`\`\n`;

export const edit = (path: string, search: string, replace: string) => call("edit_file", { path, search, replace });

export const write = (path: string, content: string) => call("write_file", { path, content });

export const command = (line: string, more: object = {}) => call("run_command", { command: line, ...more });

export const numbered = (count: number, line = (number: number) => `line ${number}`) =>
  Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");
