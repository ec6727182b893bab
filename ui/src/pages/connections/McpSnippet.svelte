<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import CopyButton from "../../parts/CopyButton.svelte";
  import Loaded from "../../parts/Loaded.svelte";
  import Output from "../../parts/Output.svelte";
  import { live } from "../../state/live.svelte";

  let { project }: { project: string } = $props();
  const snippet = live(() => ipc.mcpSnippet({ project }), ["projects"]);
</script>

<Loaded from={snippet}>
  {#snippet children(text)}
    <Output {text} label={t("mcp.snippet")} />
    <div class="row"><CopyButton {text} label={t("mcp.copy")} /></div>
  {/snippet}
</Loaded>
