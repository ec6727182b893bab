const cleanups: (() => unknown)[] = [];

/** Has `cleanup` run when the present part is over, or the run is interrupted. */
export const atEnd = (cleanup: () => unknown) => void cleanups.push(cleanup);

let cleaning = Promise.resolve();

/** Runs what `atEnd` was given, latest first. */
export function cleanUp(): Promise<void> {
  cleaning = cleaning.then(async () => {
    while (cleanups.length > 0) await Promise.resolve().then(cleanups.pop()).catch(console.error);
  });
  return cleaning;
}
