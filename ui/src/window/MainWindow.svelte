<script lang="ts">
  import type { Project } from "../generated/engine";
  import { ipc } from "../ipc/commands";
  import Connections from "../pages/connections/Connections.svelte";
  import Connector from "../pages/connector/Connector.svelte";
  import Doctor from "../pages/doctor/Doctor.svelte";
  import TrustOffer from "../pages/permissions/TrustOffer.svelte";
  import Settings from "../pages/settings/Settings.svelte";
  import Welcome from "../pages/welcome/Welcome.svelte";
  import Loaded from "../parts/Loaded.svelte";
  import Toast from "../parts/Toast.svelte";
  import { live } from "../state/live.svelte";
  import { followStatus } from "../state/status.svelte";
  import { attempt } from "../state/toast.svelte";
  import Notices from "./Notices.svelte";
  import { firstPlace, type Place, type Tab } from "./place";
  import ProjectPage from "./ProjectPage.svelte";
  import Sidebar from "./Sidebar.svelte";

  const status = followStatus();
  const projects = live(ipc.projects, ["projects"]);
  const approvals = live(ipc.approvals, ["approvals"]);
  const waiting = $derived(approvals.value ?? []);
  let place = $state.raw<Place>();
  let justAdded = $state.raw<Project>();
  let pane = $state<HTMLElement>();
  let tab = $state<Tab>("activity");
  const project = $derived(projects.value?.find(({ id }) => place?.kind === "project" && id === place.id));

  $effect(() => {
    if (projects.value) place ??= firstPlace(projects.value);
  });

  const task = $derived(place?.kind === "project" ? place.task : undefined);

  // A notification or a card in the chat may ask for a task, even before this window exists.
  live(async () => {
    const wanted = await ipc.wantedTask();
    if (wanted) openTask(wanted.project, wanted.id);
  });

  // A page opens at its top, however far the last one was scrolled.
  $effect(() => {
    if (place) pane?.scrollTo(0, 0);
  });

  function open({ id }: Project) {
    place = { kind: "project", id };
  }

  function openTask(id: string, task: string | undefined) {
    place = { kind: "project", id, task };
    if (task) tab = "activity";
  }

  async function addFolder() {
    const added = await ipc.pickProject();
    if (added) justAdded = added;
    // The first steps stay in view until they are done.
    if (added && place?.kind !== "welcome") open(added);
  }

  async function trySample() {
    open(await ipc.trySample());
    tab = "activity";
  }
</script>

<div class="window">
  <Loaded from={projects}>
    {#snippet children(projects)}
      {#if status.value && place}
        <Sidebar {projects} {waiting} bridge={status.value.bridge} bind:place onadd={() => attempt(addFolder)} />
        <main class="fill scrolling" bind:this={pane}>
          <Notices status={status.value} onsettings={() => (place = { kind: "settings" })} />
          {#if justAdded && (place.kind === "welcome" || project?.id === justAdded.id)}
            <TrustOffer project={justAdded} onclose={() => (justAdded = undefined)} />
          {/if}
          {#if project}
            {#key project.id}<ProjectPage
                {project}
                {waiting}
                bind:tab
                {task}
                ontask={(task) => openTask(project.id, task)}
              />{/key}
          {:else if place.kind === "connections"}
            <Connections status={status.value} />
          {:else if place.kind === "connector"}
            <Connector {projects} />
          {:else if place.kind === "doctor"}
            <Doctor />
          {:else if place.kind === "settings"}
            <Settings status={status.value} />
          {:else}
            <Welcome
              status={status.value}
              {projects}
              {waiting}
              onadd={() => attempt(addFolder)}
              onsample={trySample}
              onopen={open}
            />
          {/if}
          <Toast />
        </main>
      {/if}
    {/snippet}
  </Loaded>
</div>

<style>
  .window {
    display: flex;
    height: 100%;
  }

  main {
    flex: 1 1 0;
  }

  @media (max-width: 760px) {
    .window {
      flex-direction: column;
    }
  }
</style>
