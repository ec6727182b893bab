const endings: (() => unknown)[] = [];

/** Has `ending` run when the present part is over, or the run is interrupted. */
export const atEnd = (ending: () => unknown) => void endings.push(ending);

let cleaning = Promise.resolve();

/** Runs the endings, latest first. */
export function cleanUp(): Promise<void> {
  return (cleaning = cleaning.then(async () => {
    for (let ending; (ending = endings.pop());) await Promise.resolve().then(ending).catch(console.error);
  }));
}
