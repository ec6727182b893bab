<!-- @component Each reply of a task with its calls, the latest first. -->
<script lang="ts">
  import type { ApprovalHead } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Empty from "../../parts/Empty.svelte";
  import { ActivityIcon } from "../../parts/icons";
  import Loaded from "../../parts/Loaded.svelte";
  import Pager from "../../parts/Pager.svelte";
  import { pages } from "../../state/pages.svelte";
  import TurnCard from "../activity/TurnCard.svelte";

  let { id, waiting }: { id: string; waiting: ApprovalHead[] } = $props();
  const turns = pages(
    (page) => ipc.taskActivity({ id, ...page }),
    (row) => row.cursor,
    ["turn", "history"],
  );
</script>

<Loaded from={turns}>
  {#snippet children(rows)}
    {#if rows.length === 0}
      <Empty icon={ActivityIcon} title={t("task.no_replies")} text={t("task.no_replies_hint")} />
    {:else}
      {#key turns.newer && rows[0]?.cursor}
        <div class="fill scrolling">
          <div class="sheet">
            <div class="stack">
              {#each rows as { turn, asker } (turn.id)}<TurnCard {turn} {asker} {waiting} />{/each}
              <Pager pages={turns} />
            </div>
          </div>
        </div>
      {/key}
    {/if}
  {/snippet}
</Loaded>
