<script lang="ts">
  import type { AppStatus } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import Section from "../../parts/Section.svelte";
  import Browsers from "./Browsers.svelte";
  import ExtensionFolder from "./ExtensionFolder.svelte";
  import Mcp from "./Mcp.svelte";

  let { status }: { status: AppStatus } = $props();
</script>

<div class="sheet">
  <div>
    <h1>{t("nav.connections")}</h1>
    <p class="muted">{t("connections.hint")}</p>
  </div>
  <Browsers version={status.version} />
  <Section title={t("extension.title")} hint={t("extension.how")}>
    <ExtensionFolder folder={status.extension_dir} />
  </Section>
  <Mcp />
</div>
