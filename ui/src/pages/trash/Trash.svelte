<script lang="ts">
  import { moment, size } from "../../i18n/format";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Confirm from "../../parts/Confirm.svelte";
  import Empty from "../../parts/Empty.svelte";
  import Entry from "../../parts/Entry.svelte";
  import { FileIcon, FolderIcon, LinkIcon, TrashIcon } from "../../parts/icons";
  import Loaded from "../../parts/Loaded.svelte";
  import Split from "../../parts/Split.svelte";
  import { choiceAmong } from "../../state/choice.svelte";
  import { live } from "../../state/live.svelte";
  import TrashedItem from "./TrashedItem.svelte";

  const icons = { file: FileIcon, folder: FolderIcon, link: LinkIcon };

  let { project }: { project: string } = $props();
  const trash = live(() => ipc.trash({ project }), ["history"]);
  let emptying = $state(false);
  const choice = choiceAmong(() => trash.value);
  const { current } = $derived(choice);
</script>

<Loaded from={trash}>
  {#snippet children(items)}
    {#if current}
      <Split>
        {#snippet list()}
          {#each items as item (item.id)}
            <Entry
              icon={icons[item.kind]}
              title={item.path}
              detail="{moment(item.deleted_at)} · {size(item.size)}"
              current={item.id === current.id}
              onclick={() => choice.choose(item.id)}
            />
          {/each}
        {/snippet}
        {#snippet foot()}
          <p class="muted">
            {t("trash.total", { count: items.length, size: size(items.reduce((sum, item) => sum + item.size, 0)) })}
          </p>
          <button class="danger" onclick={() => (emptying = true)}><TrashIcon />{t("trash.empty_all")}</button>
        {/snippet}
        {#key current.id}<TrashedItem {project} item={current} />{/key}
      </Split>
    {:else}
      <Empty icon={TrashIcon} title={t("trash.empty")} text={t("trash.empty_hint")} />
    {/if}
  {/snippet}
</Loaded>

{#if emptying}
  <Confirm
    danger
    title={t("trash.empty_title")}
    verb={t("trash.delete_verb")}
    work={() => ipc.emptyTrash({ project, item: null })}
    onclose={() => (emptying = false)}
  >
    <p>{t("trash.for_good", { count: trash.value?.length ?? 0 })}</p>
  </Confirm>
{/if}
