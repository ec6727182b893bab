export const isTyping = ({ target }: KeyboardEvent) =>
  target instanceof Element &&
  target.matches("textarea, select, [contenteditable], input:not([type=checkbox], [type=radio])");

/** Ctrl+Enter or Cmd+Enter, freshly pressed, and not as part of an input method's composition. */
export const isConfirm = (event: KeyboardEvent) =>
  event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat && !event.isComposing;

const isMac = navigator.userAgent.includes("Macintosh");

export const confirmKeys = isMac ? "⌘↵" : "Ctrl+Enter";
export const shiftConfirmKeys = isMac ? "⇧⌘↵" : "Ctrl+Shift+Enter";
export const findKeys = isMac ? "⌘F" : "Ctrl+F";
