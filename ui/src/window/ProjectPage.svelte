<script lang="ts">
  import type { ApprovalHead, Project } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { ipc } from "../ipc/commands";
  import Activity from "../pages/activity/Activity.svelte";
  import Backups from "../pages/backups/Backups.svelte";
  import Paste from "../pages/paste/Paste.svelte";
  import Permissions from "../pages/permissions/Permissions.svelte";
  import Trash from "../pages/trash/Trash.svelte";
  import { live } from "../state/live.svelte";
  import { tabs, type Tab } from "./place";
  import Previews from "./Previews.svelte";
  import ProjectHead from "./ProjectHead.svelte";

  let { project, waiting, tab = $bindable() }: { project: Project; waiting: ApprovalHead[]; tab: Tab } = $props();
  const id = $derived(project.id);
  const allJobs = live(() => ipc.jobs({ project: id }), ["jobs"]);
  const jobs = $derived(allJobs.value ?? []);
  const running = $derived(jobs.filter((job) => job.running).length);
</script>

<ProjectHead {project} />
<Previews project={id} />
<nav class="row wrapping" aria-label={t("tab.label")}>
  {#each tabs as name (name)}
    <button aria-current={tab === name} onclick={() => (tab = name)}>{t(`tab.${name}`)}</button>
  {/each}
  {#if running > 0}<span class="badge accent">{t("job.count", { count: running })}</span>{/if}
</nav>
{#if tab === "activity"}
  <Activity project={id} {waiting} {jobs} onpaste={() => (tab = "paste")} />
{:else if tab === "backups"}
  <Backups project={id} />
{:else if tab === "trash"}
  <Trash project={id} />
{:else if tab === "permissions"}
  <Permissions project={id} />
{:else}
  <Paste project={id} {waiting} {jobs} />
{/if}

<style>
  nav {
    flex: none;
    gap: 0 2px;
    padding: 0 14px;
    border-bottom: 1px solid var(--line);
  }

  button,
  button:hover {
    min-height: 36px;
    margin-bottom: -1px;
    padding: 0 10px;
    border: 0;
    border-bottom: 2px solid transparent;
    border-radius: 0;
    background: none;
    color: var(--muted);
    outline-offset: -2px;
  }

  button:hover,
  button[aria-current="true"] {
    color: var(--text);
  }

  button[aria-current="true"] {
    border-color: var(--accent);
  }

  .badge {
    margin-left: auto;
  }
</style>
