<script lang="ts">
  import { browser } from "wxt/browser";
  import { Failure } from "../failure";
  import { t } from "../i18n";
  import { MAX_SITE_FILE_CHARS } from "../sites/file";
  import type { SiteChoice } from "../worker/sites";
  import { switchSite } from "./sites";
  import { refresh, worker } from "./state";

  const { choices }: { choices: SiteChoice[] } = $props();

  const IMPORT_HASH = "#import";
  /** A character takes up to four bytes, so this much of a longer file is enough to refuse it. */
  const MAX_BYTES = 4 * (MAX_SITE_FILE_CHARS + 1);

  let chooser = $state<HTMLInputElement>();
  let imported = $state<string>();
  let problem = $state<string>();

  async function toggle(site: SiteChoice, box: HTMLInputElement): Promise<void> {
    box.checked = await switchSite(site, box.checked);
  }

  /** A file chooser closes a popup, so the file is chosen in a tab. */
  async function choose(): Promise<void> {
    if (await browser.tabs.getCurrent()) chooser?.click();
    else await browser.tabs.create({ url: location.pathname + IMPORT_HASH });
  }

  async function read(input: HTMLInputElement): Promise<void> {
    const file = input.files?.[0];
    if (!file) return;
    imported = undefined;
    problem = undefined;
    try {
      imported = (await worker.importSite(await file.slice(0, MAX_BYTES).text())).join(", ");
    } catch (error) {
      problem = Failure.from(error).message;
    }
    input.value = "";
    await refresh();
  }
</script>

<section>
  <div class="row">
    <h2>{$t("sites.title")}</h2>
    <button class={location.hash === IMPORT_HASH ? "primary" : "link"} onclick={choose}>{$t("sites.import")}</button>
    <input hidden type="file" accept=".json" bind:this={chooser} onchange={(event) => read(event.currentTarget)} />
  </div>
  <div class="sites">
    {#each choices as site (site.id)}
      <label class={["choice", { own: site.id === site.origins[0] }]}>
        <input type="checkbox" checked={site.isOn} onchange={(event) => toggle(site, event.currentTarget)} />
        {site.id === site.origins[0] ? site.id : site.name}
      </label>
    {/each}
  </div>
  {#if imported}<p class="muted" role="status">{$t("sites.imported", { origins: imported })}</p>{/if}
  {#if problem}<p class="problem" role="alert">{$t("sites.notImported", { detail: problem })}</p>{/if}
</section>
