<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import Segments from "../../parts/Segments.svelte";
  import Trash from "../trash/Trash.svelte";
  import Backups from "./Backups.svelte";
  import Changes from "./Changes.svelte";
  import VersionsDialog from "./VersionsDialog.svelte";

  const views = ["changes", "backups", "trash"] as const;

  let { project, ontask }: { project: string; ontask: (task: string) => void } = $props();
  let view = $state<(typeof views)[number]>("changes");
  let versionsOf = $state<string>();
  const onversions = (path: string) => (versionsOf = path);
</script>

<div class="bar">
  <Segments choices={views} name={(choice) => t(`history.${choice}`)} bind:chosen={view} />
</div>
{#if view === "changes"}
  <Changes {project} {onversions} {ontask} />
{:else if view === "backups"}
  <Backups {project} {onversions} />
{:else}
  <Trash {project} />
{/if}
{#if versionsOf !== undefined}
  <VersionsDialog {project} path={versionsOf} onclose={() => (versionsOf = undefined)} />
{/if}
