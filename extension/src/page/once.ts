/**
 * Claims the page for one of the extension's two scripts, unless a copy of it runs there already.
 *
 * A script that is injected into an open tab can meet the one that the browser started as the page loaded, or one that
 * an update has cut off from the extension. Copies need not share any variable, so they ask each other by an event.
 */
export function claimPage(script: "chat" | "observer"): boolean {
  const question = `codedrop:runs-${script}`;
  const isAnswered = !document.dispatchEvent(new Event(question, { cancelable: true }));
  // Release 0.1.0 does not answer, but shows its dock. Firefox ends a chat script at an update, and leaves the dock.
  const outlivesUpdate = script === "observer" || !import.meta.env.FIREFOX;
  if (isAnswered || (outlivesUpdate && document.querySelector("codedrop-dock"))) return false;
  document.addEventListener(question, (event) => event.preventDefault());
  return true;
}
