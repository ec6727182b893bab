<!-- @component The tab that opens once the extension is installed. One press accepts the warning, pairs and opens a chat. -->
<script lang="ts">
  import { browser } from "wxt/browser";
  import { t } from "../i18n";
  import { isOptional, originsOf, sites } from "../sites";
  import type { Site } from "../sites/site";
  import Connect from "./Connect.svelte";
  import Header from "./Header.svelte";
  import Settings from "./Settings.svelte";
  import { popup, preferences, refresh, worker } from "./state";
  import Warning from "./Warning.svelte";

  let chosen = $state.raw<Site>();
  const failure = $derived($popup?.connection.failure);
  const isConnected = $derived(!!$popup && !failure);
  const code = $derived($popup?.pairing?.state === "waiting" ? $popup.pairing.code : undefined);

  async function begin(accept: () => Promise<void>, site?: Site) {
    chosen = site;
    // What went wrong is shown next, with a button to try again.
    await worker.pair().catch(() => undefined);
    await accept();
    await refresh();
  }

  /** Turns to a tab that shows the site, or else goes there in this one. */
  async function goTo(site: Site) {
    const [open] = await browser.tabs.query({ url: originsOf(site), currentWindow: true });
    if (open?.id === undefined) return location.replace(site.origins[0] + site.newChatPath);
    await browser.tabs.update(open.id, { active: true });
    window.close();
  }

  $effect(() => {
    if (chosen && isConnected) void goTo(chosen);
  });
</script>

<svelte:head><title>{code ? `${code} · CodeDrop` : "CodeDrop"}</title></svelte:head>

<Header />

<main>
  {#if $preferences?.sending === null}
    <Warning>
      {#snippet buttons(accept)}
        <h2>{$t("welcome.choose")}</h2>
        <div class="row sites">
          {#each sites.filter((site) => !isOptional(site)) as site (site.id)}
            <button class="primary" onclick={() => begin(accept, site)}>{site.name}</button>
          {/each}
          <button onclick={() => begin(accept)}>{$t("welcome.other")}</button>
        </div>
      {/snippet}
    </Warning>
  {:else if $preferences && $popup && failure}
    <Connect {failure} pairing={$popup.pairing} port={$preferences.port} version={$popup.connection.version} />
    {#if !code}<Settings preferences={$preferences} connected={false} />{/if}
  {:else if isConnected}
    <section><p>{$t("welcome.done")}</p></section>
  {/if}
</main>
