<script lang="ts">
  import type { ApprovalHead, Job } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Empty from "../../parts/Empty.svelte";
  import { ActivityIcon } from "../../parts/icons";
  import Loaded from "../../parts/Loaded.svelte";
  import Pager from "../../parts/Pager.svelte";
  import Text from "../../parts/Text.svelte";
  import { pages } from "../../state/pages.svelte";
  import CheckOffer from "../permissions/CheckOffer.svelte";
  import Jobs from "./Jobs.svelte";
  import TurnCard from "./TurnCard.svelte";

  let {
    project,
    waiting,
    jobs,
    onpaste,
  }: { project: string; waiting: ApprovalHead[]; jobs: Job[]; onpaste: () => void } = $props();
  const activity = pages(
    (page) => ipc.activity({ project, ...page }),
    (row) => row.cursor,
    ["turn", "history"],
  );
</script>

<Loaded from={activity}>
  {#snippet children(rows)}
    {#if rows.length === 0}
      <Empty icon={ActivityIcon} title={t("activity.empty")} text={t("activity.empty_hint")}>
        <button onclick={onpaste}>{t("activity.use_paste")}</button>
      </Empty>
    {:else}
      {#key activity.newer && rows[0]?.cursor}
        <div class="fill scrolling">
          <div class="sheet">
            <CheckOffer {project} dismissible />
            <Jobs {project} {jobs} />
            <div class="stack">
              {#each rows as { turn, asker, request }, index (turn.id)}
                {#if turn.conversation !== rows[index - 1]?.turn.conversation}
                  <h2 class="clipped"><Text text={request || t("activity.no_request")} lines /></h2>
                {/if}
                <TurnCard {turn} {asker} {waiting} />
              {/each}
              <Pager pages={activity} />
            </div>
          </div>
        </div>
      {/key}
    {/if}
  {/snippet}
</Loaded>

<style>
  h2:not(:first-child) {
    margin-top: 14px;
  }
</style>
