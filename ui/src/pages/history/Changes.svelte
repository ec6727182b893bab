<script lang="ts">
  import type { Rewind } from "../../generated/engine";
  import { changeTitle } from "../../i18n/codes";
  import { moment } from "../../i18n/format";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Empty from "../../parts/Empty.svelte";
  import Entry from "../../parts/Entry.svelte";
  import { HistoryIcon } from "../../parts/icons";
  import Loaded from "../../parts/Loaded.svelte";
  import Pager from "../../parts/Pager.svelte";
  import Split from "../../parts/Split.svelte";
  import { choiceAmong } from "../../state/choice.svelte";
  import { pages } from "../../state/pages.svelte";
  import Change from "./Change.svelte";
  import ConversationLabel from "./ConversationLabel.svelte";
  import RewindDialog from "./RewindDialog.svelte";

  let {
    project,
    onversions,
    ontask,
  }: { project: string; onversions: (path: string) => void; ontask: (task: string) => void } = $props();
  const changes = pages(
    (page) => ipc.changes({ project, ...page }),
    (change) => change.id,
    ["history"],
  );
  let rewind = $state.raw<Rewind>();
  const choice = choiceAmong(() => changes.value);
  const { current } = $derived(choice);
</script>

<Loaded from={changes}>
  {#snippet children(rows)}
    {#if current}
      <Split>
        {#snippet list()}
          {#each rows as change, index (change.id)}
            {#if change.conversation !== rows[index - 1]?.conversation}
              <ConversationLabel id={change.conversation} />
            {/if}
            <Entry
              title={changeTitle(change)}
              detail="{moment(change.created_at)} · {t('diff.files', { count: change.path_count })}"
              badge={change.undone ? t("backups.undone") : undefined}
              current={change.id === current.id}
              onclick={() => choice.choose(change.id)}
            />
          {/each}
          <Pager pages={changes} />
        {/snippet}
        {#snippet foot()}
          <button onclick={() => onversions("")}><HistoryIcon />{t("versions.open")}</button>
        {/snippet}
        {#key current.id}
          <Change {project} change={current} onrewind={(wanted) => (rewind = wanted)} {onversions} {ontask} />
        {/key}
      </Split>
    {:else}
      <Empty icon={HistoryIcon} title={t("backups.empty")} text={t("backups.empty_hint")} />
    {/if}
  {/snippet}
</Loaded>

{#if rewind}<RewindDialog {project} {rewind} onclose={() => (rewind = undefined)} />{/if}
