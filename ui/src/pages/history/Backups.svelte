<!-- @component The files that have stored versions, and the room that those take. -->
<script lang="ts">
  import BackedUpFiles from "./BackedUpFiles.svelte";
  import PathField from "./PathField.svelte";
  import SpaceUsed from "./SpaceUsed.svelte";

  let { project, onversions }: { project: string; onversions: (path: string) => void } = $props();
  let typed = $state("");
</script>

<PathField {project} bind:typed onpick={onversions} />
<BackedUpFiles {project} name={typed.trim()} onpick={onversions} />
<div class="space stack padded small"><SpaceUsed {project} /></div>

<style>
  .space {
    flex: none;
    gap: 6px;
    border-top: 1px solid var(--line);
  }
</style>
