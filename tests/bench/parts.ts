/** The parts of the benchmark, in the order in which they run. Each is the file of that name in `parts/`. */
export const parts = [
  "start",
  "memory",
  "read",
  "edit",
  "search",
  "ranking",
  "snapshot",
  "sandbox",
  "agent",
  "tray",
  "dialog",
  "step",
  "scroll",
  "add",
  "reply",
  "file",
  "project",
  "history",
  "connection",
  "limits",
] as const;

export const isPart = (name: string) => parts.some((part) => part === name);
