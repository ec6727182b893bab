/** Firefox's way for a content script to hand a function to the page. */
declare const exportFunction: <Callback>(callback: Callback, scope: Window) => Callback;

/** Shares a Web Lock of the page's until `until` settles. A page that is served without TLS has no locks. */
export function holdLock(name: string, until: Promise<unknown>): void {
  const wait = () => new window.Promise<void>((release) => void until.then(() => release()));
  // Firefox holds a content script's lock only if both the callback and its promise belong to the page.
  void navigator.locks?.request(
    name,
    { mode: "shared" },
    import.meta.env.FIREFOX ? exportFunction(wait, window) : wait,
  );
}
