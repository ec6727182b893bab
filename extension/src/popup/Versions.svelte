<!-- @component Says which of the app and the extension to update, if they differ. -->
<script lang="ts">
  import { t } from "../i18n";
  import { older, ownVersion } from "../worker/versions";

  const { app, failure }: { app: string; failure?: string } = $props();
  const refused = $derived(failure === "app_outdated" ? "app" : failure === "extension_outdated" ? "extension" : null);
  const behind = $derived(refused ?? older(app));
</script>

{#if behind}
  <p class="muted" data-behind={behind}>
    {$t("versions.both", { app, extension: ownVersion() })}
    {#if !refused}{$t(`versions.${behind}Behind`)}{/if}
    {$t(`versions.${behind}Update`)}
  </p>
{/if}
