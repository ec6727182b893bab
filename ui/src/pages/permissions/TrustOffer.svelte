<!-- @component Offers to trust a folder that has just been added. It is in nobody's way, and can be passed over. -->
<script lang="ts">
  import type { Project } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import IconButton from "../../parts/IconButton.svelte";
  import { CloseIcon } from "../../parts/icons";
  import Note from "../../parts/Note.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import TrustDialog from "./TrustDialog.svelte";

  let { project, onclose }: { project: Project; onclose: () => void } = $props();
  const permissions = live(() => ipc.permissions({ project: project.id }), ["projects"]);
  const trust = $derived(permissions.error ? undefined : permissions.value?.trust);
  let asking = $state(false);
</script>

{#if trust && trust.state !== "trusted"}
  <div class="bar">
    <Note tone="accent">
      <Text text={t("trust.offer", { project: project.name })} />
      {#snippet action()}
        <button onclick={() => (asking = true)}>{t("trust.open")}</button>
        <IconButton icon={CloseIcon} label={t("app.dismiss")} onclick={onclose} />
      {/snippet}
    </Note>
  </div>
  {#if asking}<TrustDialog {project} {trust} verb={t("trust.give")} onclose={() => (asking = false)} />{/if}
{/if}
