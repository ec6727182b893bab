<script lang="ts">
  import type { ApprovalHead, Job } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Empty from "../../parts/Empty.svelte";
  import { ActivityIcon } from "../../parts/icons";
  import Loaded from "../../parts/Loaded.svelte";
  import Pager from "../../parts/Pager.svelte";
  import { pages } from "../../state/pages.svelte";
  import CheckOffer from "../permissions/CheckOffer.svelte";
  import Jobs from "./Jobs.svelte";
  import LatestTurns from "./LatestTurns.svelte";
  import TaskRow from "./TaskRow.svelte";

  interface Props {
    project: string;
    waiting: ApprovalHead[];
    jobs: Job[];
    search: string;
    /** The task whose page the user has just left. */
    left: string | undefined;
    ontask: (task: string) => void;
    onpaste: () => void;
  }

  let { project, waiting, jobs, search = $bindable(), left, ontask, onpaste }: Props = $props();
  /** What the rows on screen were found by. */
  let searched = $state("");
  const tasks = pages(
    async (page) => {
      const words = search.trim();
      const found = await ipc.tasks({ project, search: words, ...page });
      if (words === search.trim()) searched = words;
      return found;
    },
    (task) => task.cursor,
    ["turn", "history", "request"],
  );
  let pane = $state<HTMLElement>();
  const page = $derived(tasks.newer && tasks.value?.[0]?.cursor);
  $effect(() => {
    if (page) pane?.scrollTo(0, 0);
  });
</script>

<Loaded from={tasks}>
  {#snippet children(rows)}
    {#if rows.length === 0 && !search && !searched}
      <Empty icon={ActivityIcon} title={t("activity.empty")} text={t("activity.empty_hint")}>
        <button onclick={onpaste}>{t("activity.use_paste")}</button>
      </Empty>
    {:else}
      <div class="fill scrolling" bind:this={pane}>
        <div class="sheet">
          <CheckOffer {project} dismissible />
          <Jobs {project} {jobs} />
          <div class="stack">
            <input
              type="text"
              spellcheck="false"
              aria-label={t("activity.search")}
              placeholder={t("activity.search")}
              bind:value={search}
              oninput={tasks.first}
            />
            <p class={rows.length > 0 ? "unseen" : "padded muted"} role="status">
              {rows.length === 0 ? t("activity.no_match") : ""}
            </p>
            {#each rows as task, index (task.id)}
              <TaskRow {task} focused={task.id === left} onclick={() => ontask(task.id)} />
              {#if task.state === "running" || task.state === "waiting" || (index === 0 && !tasks.newer && !searched)}
                <LatestTurns task={task.id} {waiting} />
              {/if}
            {/each}
            <Pager pages={tasks} />
          </div>
        </div>
      </div>
    {/if}
  {/snippet}
</Loaded>
