<script lang="ts">
  import Connect from "./Connect.svelte";
  import Header from "./Header.svelte";
  import MoreSites from "./MoreSites.svelte";
  import Project from "./Project.svelte";
  import Settings from "./Settings.svelte";
  import { choices, popup, preferences } from "./state";
  import TabCheck from "./TabCheck.svelte";
  import Warning from "./Warning.svelte";

  const failure = $derived($popup?.connection.failure);
</script>

<Header />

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
