<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import CopyButton from "../../parts/CopyButton.svelte";
  import Section from "../../parts/Section.svelte";

  const sites = [
    { key: "chatgpt", name: "ChatGPT" },
    { key: "claude", name: "Claude.ai" },
  ] as const;

  let { url }: { url: string } = $props();
</script>

<Section title={t("connector.site")} hint={t("connector.site_hint")}>
  <div class="row wrapping">
    <code class="copyable grow">{url}</code>
    <CopyButton text={url} label={t("connector.copy")} />
  </div>
  <div class="card divided">
    {#each sites as { key, name } (key)}
      <div>
        <strong>{name}</strong>
        <p class="muted">{t(`connector.steps.${key}`)}</p>
      </div>
    {/each}
  </div>
</Section>
