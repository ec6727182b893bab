<script lang="ts">
  import logo from "../../../icons/icon.svg";
  import type { ApprovalHead, BridgePosition, Project } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { ipc } from "../ipc/commands";
  import {
    BellIcon,
    CloudIcon,
    DoctorIcon,
    FolderIcon,
    FolderPlusIcon,
    MenuIcon,
    PlugIcon,
    RocketIcon,
    SettingsIcon,
  } from "../parts/icons";
  import { spell } from "../parts/invisible";
  import { live } from "../state/live.svelte";
  import { attempt } from "../state/toast.svelte";
  import BridgeSwitch from "./BridgeSwitch.svelte";
  import type { Place } from "./place";

  interface Props {
    projects: Project[];
    waiting: ApprovalHead[];
    bridge: BridgePosition;
    place: Place;
    onadd: () => void;
  }

  const pages = [
    { kind: "welcome", icon: RocketIcon },
    { kind: "connections", icon: PlugIcon },
    { kind: "connector", icon: CloudIcon },
    { kind: "doctor", icon: DoctorIcon },
    { kind: "settings", icon: SettingsIcon },
  ] as const;

  let { projects, waiting, bridge, place = $bindable(), onadd }: Props = $props();
  /** Only a narrow window folds the sidebar. */
  let unfolded = $state(false);
  const connector = live(ipc.connectorStatus);
  const others = $derived(projects.filter((project) => !project.added));

  function go(next: Place) {
    place = next;
    unfolded = false;
  }

  function add() {
    unfolded = false;
    onadd();
  }
</script>

{#snippet entry({ id, name, root, mode, missing }: Project)}
  <button
    class="entry"
    aria-current={place.kind === "project" && place.id === id}
    title={spell(root)}
    onclick={() => go({ kind: "project", id })}
  >
    <FolderIcon class="muted" />
    <span class="grow clipped">{spell(name)}</span>
    {#if missing}
      <span class="badge warn">{t("project.missing")}</span>
    {:else if mode === "bypass"}
      <span class="badge bad">{t("mode.bypass")}</span>
    {/if}
  </button>
{/snippet}

<nav class={["scrolling", { unfolded }]} aria-label={t("nav.label")}>
  <div class="brand row">
    <img src={logo} alt="" width="24" height="24" />
    <strong class="grow">CodeDrop</strong>
    <button
      class="fold quiet"
      aria-label={t("nav.menu")}
      aria-expanded={unfolded}
      onclick={() => (unfolded = !unfolded)}
    >
      <MenuIcon />
    </button>
  </div>
  <div class="projects folding scrolling">
    <p class="caption">{t("nav.projects")}</p>
    {#each projects.filter((project) => project.added) as project (project.id)}{@render entry(project)}{/each}
    <button class="entry muted" onclick={add}><FolderPlusIcon />{t("nav.add")}</button>
    {#if others.length > 0}
      <p class="caption">{t("nav.others")}</p>
      {#each others as project (project.id)}{@render entry(project)}{/each}
    {/if}
  </div>
  {#if waiting[0]}
    {const { id } = $derived(waiting[0])}
    <button class="waiting primary" onclick={() => attempt(() => ipc.showApproval({ id }))}>
      <BellIcon />{t("nav.waiting", { count: waiting.length })}
    </button>
  {/if}
  <div class="pages folding">
    {#each pages as { kind, icon: Icon } (kind)}
      <button class="entry" aria-current={place.kind === kind} onclick={() => go({ kind })}>
        <Icon class="muted" /><span class="grow">{t(`nav.${kind}`)}</span>
        {#if kind === "connector" && connector.value}<span class="badge warn">{t("connector.badge")}</span>{/if}
      </button>
    {/each}
  </div>
  <div class="bridge folding"><BridgeSwitch {bridge} /></div>
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    width: 224px;
    border-right: 1px solid var(--line);
    background: var(--panel);
  }

  .brand {
    padding: 15px 16px 4px;
    font-size: 14px;
  }

  .fold {
    display: none;
  }

  .projects {
    flex: 1 1 0;
    min-height: 120px;
  }

  .projects,
  .pages {
    padding: 0 8px 8px;
  }

  .caption {
    padding: 14px 10px 4px;
    color: var(--muted);
    font-size: 11px;
    font-weight: 600;
  }

  .waiting {
    margin: 8px 10px;
  }

  .bridge {
    padding: 10px 16px;
    border-top: 1px solid var(--line);
  }

  @media (max-width: 760px) {
    nav {
      width: auto;
      max-height: 100%;
      border-right: 0;
      border-bottom: 1px solid var(--line);
    }

    .brand {
      padding: 5px 14px;
    }

    .fold {
      display: inline-flex;
    }

    .projects {
      flex: none;
      min-height: 0;
    }

    nav:not(.unfolded) .folding {
      display: none;
    }
  }
</style>
