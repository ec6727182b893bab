<script lang="ts">
  import { browser } from "wxt/browser";
  import { t } from "../i18n";
  import { isOptional, originsOf, sites } from "../sites";
  import type { Site } from "../sites/site";
  import { refresh, worker } from "./state";

  const { granted }: { granted: string[] } = $props();

  async function toggle(site: Site, box: HTMLInputElement) {
    const access = { origins: originsOf(site) };
    if (box.checked) box.checked = await browser.permissions.request(access);
    else await browser.permissions.remove(access);
    await worker.registerGrantedSites();
    await refresh();
  }
</script>

<section class="row">
  <h2>{$t("sites.title")}</h2>
  {#each sites.filter(isOptional) as site (site.id)}
    <label class="choice">
      <input
        type="checkbox"
        checked={granted.includes(site.id)}
        onchange={(event) => toggle(site, event.currentTarget)}
      />
      {site.name}
    </label>
  {/each}
</section>
