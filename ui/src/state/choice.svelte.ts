/**
 * The chosen row of a list that changes by itself: at first, and once that row is gone, the first one. A newcomer never
 * takes the place of the row that the user is reading and is about to act on.
 */
export function choiceAmong<Row extends { id: unknown }>(rows: () => Row[] | undefined) {
  let chosen = $state<Row["id"]>();
  const current = $derived(rows()?.find(({ id }) => id === chosen) ?? rows()?.[0]);
  $effect(() => {
    if (current) chosen = current.id;
  });
  return {
    get current() {
      return current;
    },
    choose: (id: Row["id"]) => void (chosen = id),
  };
}
