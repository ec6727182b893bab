<script lang="ts">
  import { t } from "../i18n";
  import ModeBadge from "../ModeBadge.svelte";
  import type { Connection } from "../worker/popup-api";
  import { prefer } from "./state";
  import Versions from "./Versions.svelte";

  const { connection }: { connection: Connection } = $props();
  const chosen = $derived(connection.project?.id ?? "");
</script>

<section>
  <h2 id="project">{$t("project.title")}</h2>
  {#if connection.projects.length === 0}
    <p class="muted">{$t("project.none")}</p>
  {:else}
    <div class="row">
      <select
        aria-labelledby="project"
        value={chosen}
        onchange={(event) => prefer({ project: event.currentTarget.value })}
      >
        {#if !chosen}<option value="" disabled>{$t("project.choose")}</option>{/if}
        {#each connection.projects as { id, name } (id)}<option value={id}>{name}</option>{/each}
      </select>
      {#if connection.project}<ModeBadge mode={connection.project.mode} />{/if}
    </div>
  {/if}
  {#if connection.version}<Versions app={connection.version} />{/if}
</section>
