import type { Event, Failure } from "../generated/engine";
import { onNews } from "../ipc/events";
import { asFailure } from "../ipc/failure";

export interface Live<T> {
  readonly value: T | undefined;
  readonly error: Failure | undefined;
}

/**
 * A value from the engine. It is loaded again when something that `load` reads changes, on a refresh and on the
 * events in `kinds`. With "once" it stays what the user first saw. Call it while a component initialises.
 */
export function live<T>(load: () => Promise<T>, kinds: Event["kind"][] | "once" = []): Live<T> {
  let value = $state.raw<T>();
  let error = $state.raw<Failure>();
  let shown: string | undefined;

  $effect(() => {
    let loading = false;
    /** News came while a load was under way, so another must follow. */
    let outdated = false;
    let gone = false;
    async function reload(): Promise<void> {
      outdated = loading;
      if (loading) return;
      loading = true;
      try {
        const loaded = await load();
        if (gone) return;
        // An equal value is not replaced, so that a refresh costs nobody their place.
        const text = kinds === "once" ? undefined : JSON.stringify(loaded);
        if (text === undefined || text !== shown) value = loaded;
        shown = text;
        error = undefined;
      } catch (thrown) {
        if (gone) return;
        error = asFailure(thrown);
      }
      loading = false;
      if (outdated) void reload();
    }
    void reload();
    const stop = onNews((news) => {
      const refresh = news.kind === "refresh";
      const retriesFailure = refresh && error !== undefined;
      const mayHaveChanged = kinds !== "once" && (refresh || kinds.includes(news.kind));
      if (retriesFailure || mayHaveChanged) void reload();
    });
    return () => {
      gone = true;
      stop();
    };
  });

  return {
    get value() {
      return value;
    },
    get error() {
      return error;
    },
  };
}
