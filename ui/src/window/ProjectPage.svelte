<script lang="ts">
  import type { ApprovalHead, Project } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { ipc } from "../ipc/commands";
  import Activity from "../pages/activity/Activity.svelte";
  import History from "../pages/history/History.svelte";
  import Paste from "../pages/paste/Paste.svelte";
  import Permissions from "../pages/permissions/Permissions.svelte";
  import TaskPage from "../pages/task/TaskPage.svelte";
  import { live } from "../state/live.svelte";
  import { tabs, type Tab } from "./place";
  import Previews from "./Previews.svelte";
  import ProjectHead from "./ProjectHead.svelte";

  interface Props {
    project: Project;
    waiting: ApprovalHead[];
    tab: Tab;
    /** The task whose page stands in the place of Activity. */
    task: string | undefined;
    ontask: (task: string | undefined) => void;
  }

  let { project, waiting, tab = $bindable(), task, ontask }: Props = $props();
  let search = $state("");
  let left = $state<string>();
  const id = $derived(project.id);
  const allJobs = live(() => ipc.jobs({ project: id }), ["jobs"]);
  const jobs = $derived(allJobs.value ?? []);
  const running = $derived(jobs.filter((job) => job.running).length);

  function show(name: Tab, from?: string) {
    left = from;
    ontask(undefined);
    tab = name;
  }
</script>

<ProjectHead {project} />
<Previews project={id} />
<nav class="row wrapping" aria-label={t("tab.label")}>
  {#each tabs as name (name)}
    <button aria-current={tab === name} onclick={() => show(name)}>{t(`tab.${name}`)}</button>
  {/each}
  {#if running > 0}<span class="badge accent">{t("job.count", { count: running })}</span>{/if}
</nav>
{#if tab === "activity" && task}
  {#key task}<TaskPage project={id} id={task} {waiting} onback={() => show("activity", task)} />{/key}
{:else if tab === "activity"}
  <Activity project={id} {waiting} {jobs} bind:search {left} {ontask} onpaste={() => (tab = "paste")} />
{:else if tab === "history"}
  <History project={id} {ontask} />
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
