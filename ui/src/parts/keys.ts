export const isTyping = ({ target }: KeyboardEvent) =>
  target instanceof Element && target.matches("textarea, select, input:not([type=checkbox], [type=radio])");

/** Ctrl+Enter or Cmd+Enter, freshly pressed, and not as part of an input method's composition. */
export const isConfirm = (event: KeyboardEvent) =>
  event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat && !event.isComposing;

export const confirmKeys = navigator.userAgent.includes("Macintosh") ? "⌘↵" : "Ctrl+Enter";
