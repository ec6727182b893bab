<!-- @component Turns the connector on for one project, and walks the user through the tunnel and the site. -->
<script lang="ts">
  import type { Project } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import { spell } from "../../parts/invisible";
  import Loaded from "../../parts/Loaded.svelte";
  import Note from "../../parts/Note.svelte";
  import Section from "../../parts/Section.svelte";
  import { live } from "../../state/live.svelte";
  import { Task } from "../../state/task.svelte";
  import { attempt } from "../../state/toast.svelte";
  import Clients from "./Clients.svelte";
  import Sites from "./Sites.svelte";
  import Tunnel from "./Tunnel.svelte";

  const exposures = ["anyone", "site", "tunnel", "asks"] as const;

  let { projects }: { projects: Project[] } = $props();
  const connector = live(ipc.connectorStatus);
  const starting = new Task();
  const offered = $derived(projects.filter(({ added, missing }) => added && !missing));
  let chosen = $state<string>();
  const project = $derived((offered.find(({ id }) => id === chosen) ?? offered[0])?.id);
  const nameOf = (id: string) => spell(projects.find((each) => each.id === id)?.name ?? "");
</script>

<div class="sheet">
  <div>
    <h1>{t("nav.connector")}</h1>
    <p class="muted">{t("connector.hint")}</p>
  </div>
  <Loaded from={connector}>
    {#snippet children(status)}
      {#if status}
        <Note tone="warn">
          {t("connector.on", { project: nameOf(status.project) })}
          {#snippet action()}
            <button class="danger" onclick={() => attempt(ipc.stopConnector)}>{t("connector.stop")}</button>
          {/snippet}
        </Note>
        <Tunnel {status} />
        {#if status.url}<Sites url={status.url} />{/if}
        <Clients clients={status.clients} />
      {/if}
      <Section title={t("connector.exposed")}>
        <ul>
          {#each exposures as exposure (exposure)}<li>{t(`connector.exposed.${exposure}`)}</li>{/each}
        </ul>
      </Section>
      {#if !status && project === undefined}
        <Note tone="accent">{t("connector.no_project")}</Note>
      {:else if !status && project !== undefined}
        <div class="row wrapping">
          <label class="row grow">
            <span>{t("mcp.project")}</span>
            <select class="grow" bind:value={() => project, (id) => (chosen = id)}>
              {#each offered as { id, name } (id)}<option value={id}>{name}</option>{/each}
            </select>
          </label>
          <button class="primary" onclick={() => starting.run(() => ipc.startConnector({ project }))}>
            {t("connector.start")}
          </button>
        </div>
        <ErrorNote error={starting.error} />
      {/if}
    {/snippet}
  </Loaded>
</div>

<style>
  ul {
    display: grid;
    gap: 4px;
    margin: 0;
    padding-left: 20px;
    list-style: disc;
  }

  select {
    min-width: 0;
  }
</style>
