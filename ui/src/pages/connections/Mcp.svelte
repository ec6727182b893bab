<!-- @component MCP in both directions, for one project at a time. -->
<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Section from "../../parts/Section.svelte";
  import { live } from "../../state/live.svelte";
  import McpServers from "./McpServers.svelte";
  import McpSnippet from "./McpSnippet.svelte";

  const all = live(ipc.projects, ["projects"]);
  const projects = $derived((all.value ?? []).filter(({ missing }) => !missing));
  let chosen = $state<string>();
  const project = $derived((projects.find(({ id }) => id === chosen) ?? projects[0])?.id);
</script>

{#if project !== undefined}
  <Section title={t("mcp.title")} hint={t("mcp.hint")}>
    <label class="row wrapping">
      <span>{t("mcp.project")}</span>
      <select class="grow" bind:value={() => project, (id) => (chosen = id)}>
        {#each projects as { id, name } (id)}<option value={id}>{name}</option>{/each}
      </select>
    </label>
    <McpServers {project} />
  </Section>
  <Section title={t("mcp.snippet")} hint={t("mcp.snippet_hint")}>
    <McpSnippet {project} />
  </Section>
{/if}

<style>
  select {
    min-width: 0;
    max-width: min(360px, 100%);
  }
</style>
