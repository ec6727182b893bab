<!-- @component The command that checks the project after each reply that changed it. -->
<script lang="ts">
  import { originName } from "../../i18n/codes";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import Section from "../../parts/Section.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import { Task } from "../../state/task.svelte";
  import CheckOffer from "./CheckOffer.svelte";

  let { project }: { project: string } = $props();
  const check = live(() => ipc.checkCommand({ project }), ["projects"]);
  const task = new Task();
  let typed = $state("");

  async function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    if (await task.run(() => ipc.setCheckCommand({ project, line: typed.trim() }))) typed = "";
  }
</script>

<Section title={t("check.title")} hint={t("check.hint")}>
  {#if check.value?.line}
    {const { line, origin } = $derived(check.value)}
    <div class="card padded row wrapping">
      <code class="grow"><Text text={line ?? ""} lines /></code>
      {#if origin}<span class="muted small"><Text text={originName(origin)} /></span>{/if}
      {#if origin?.kind === "saved"}
        <button onclick={() => task.run(() => ipc.setCheckCommand({ project, line: null }))}>
          {t("check.remove")}
        </button>
      {/if}
    </div>
  {:else}
    <CheckOffer {project} />
  {/if}
  <form class="row wrapping" {onsubmit}>
    <input
      class="grow mono"
      type="text"
      spellcheck="false"
      aria-label={t("check.title")}
      placeholder={t("check.example")}
      bind:value={typed}
    />
    <button disabled={!typed.trim()}>{t("check.set")}</button>
  </form>
  <ErrorNote error={task.error ?? check.error} />
</Section>
