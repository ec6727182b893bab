<script lang="ts">
  import type { Project } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { ipc } from "../ipc/commands";
  import Confirm from "../parts/Confirm.svelte";
  import IconButton from "../parts/IconButton.svelte";
  import { EditIcon, FolderMinusIcon, FolderOpenIcon, TerminalIcon } from "../parts/icons";
  import { spell } from "../parts/invisible";
  import ModeBadge from "../parts/ModeBadge.svelte";
  import Note from "../parts/Note.svelte";
  import { attempt } from "../state/toast.svelte";

  const programs = [
    { program: "editor", icon: EditIcon },
    { program: "files", icon: FolderOpenIcon },
    { program: "terminal", icon: TerminalIcon },
  ] as const;

  let { project }: { project: Project } = $props();
  const { id } = $derived(project);
  let removing = $state(false);
</script>

<header class="stack">
  <div class="row">
    <div class="grow">
      <div class="row">
        <h1 class="clipped" title={spell(project.name)}>{spell(project.name)}</h1>
        {#if project.sample}<span class="badge neutral">{t("door.sample")}</span>{/if}
        <ModeBadge mode={project.mode} />
      </div>
      <p class="clipped muted small" title={spell(project.root)}>{spell(project.root)}</p>
    </div>
    {#each programs as { program, icon } (program)}
      <IconButton
        {icon}
        label={t(`open.${program}`)}
        onclick={() => attempt(() => ipc.openIn({ program, project: id, path: "." }))}
      />
    {/each}
    {#if project.added}<IconButton
        icon={FolderMinusIcon}
        label={t("project.remove")}
        onclick={() => (removing = true)}
      />{/if}
  </div>
  {#if project.missing}
    <Note tone="warn">{t("error.project_missing")}</Note>
  {:else if !project.added}
    <Note tone="accent">
      {t("project.not_added")}
      {#snippet action()}<button onclick={() => attempt(() => ipc.offerProject({ id }))}>
          {t("project.offer")}
        </button>{/snippet}
    </Note>
  {/if}
  {#if project.mode === "bypass"}
    <Note tone="bad">
      {t("project.bypass")}
      {#snippet action()}
        <button onclick={() => attempt(() => ipc.setMode({ project: id, mode: "default" }))}>
          {t("project.end_bypass")}
        </button>
      {/snippet}
    </Note>
  {/if}
</header>

{#if removing}
  <Confirm
    title={t("project.remove_title", { project: project.name })}
    verb={t("app.remove")}
    work={() => ipc.removeProject({ id })}
    onclose={() => (removing = false)}
  >
    <p>{t("project.remove_hint")}</p>
  </Confirm>
{/if}

<style>
  header {
    flex: none;
    padding: 14px 16px 4px 24px;
  }
</style>
