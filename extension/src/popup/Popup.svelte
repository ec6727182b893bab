<script lang="ts">
  import { t } from "../i18n";
  import Connect from "./Connect.svelte";
  import MoreSites from "./MoreSites.svelte";
  import Project from "./Project.svelte";
  import Settings from "./Settings.svelte";
  import { choices, keepFresh, popup, preferences } from "./state";
  import TabCheck from "./TabCheck.svelte";
  import Warning from "./Warning.svelte";

  void keepFresh();

  const failure = $derived($popup?.connection.failure);
  const link = $derived(!failure ? "on" : failure.code === "offline" ? "off" : "unpaired");
</script>

<header>
  <img src="/icons/48.png" width="22" height="22" alt="" />
  <h1>CodeDrop</h1>
  {#if $popup && $preferences?.sending}
    <span class="finding {failure ? 'warn' : 'good'}" role="status">
      <span class="dot"></span>{$t(`connection.${link}`)}
    </span>
  {/if}
</header>

<main>
  {#if $preferences?.sending === null}
    <Warning />
  {:else if $preferences && $popup}
    {#if failure}
      <Connect {failure} pairing={$popup.pairing} port={$preferences.port} version={$popup.connection.version} />
    {:else}
      <Project connection={$popup.connection} />
    {/if}
    <TabCheck connection={$popup.connection} />
    <MoreSites choices={$choices} />
    <Settings preferences={$preferences} connected={!failure} />
  {/if}
</main>
