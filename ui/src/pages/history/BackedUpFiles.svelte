<!-- @component The files that have a stored version and whose path holds `name`, the latest first. -->
<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Empty from "../../parts/Empty.svelte";
  import { FileIcon, HistoryIcon } from "../../parts/icons";
  import Loaded from "../../parts/Loaded.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";

  const MAX_LISTED = 50;

  let { project, name, onpick }: { project: string; name: string; onpick: (path: string) => void } = $props();
  const found = live(() => ipc.backedUpPaths({ project, containing: name, limit: MAX_LISTED + 1 }), ["history"]);
</script>

<Loaded from={found}>
  {#snippet children(paths)}
    {#if paths.length === 0}
      <Empty icon={HistoryIcon} title={t("versions.none")} text={t("versions.none_hint")} />
    {:else}
      <ul class="fill padded scrolling" aria-label={t("diff.list")}>
        {#each paths.slice(0, MAX_LISTED) as path (path)}
          <li>
            <button class="entry" onclick={() => onpick(path)}>
              <FileIcon class="muted" /><span class="grow clipped mono"><Text text={path} /></span>
            </button>
          </li>
        {/each}
        {#if paths.length > MAX_LISTED}<li class="padded muted">{t("versions.more")}</li>{/if}
      </ul>
    {/if}
  {/snippet}
</Loaded>
