<!-- @component Offers the test command that the project has as its check, while none is set. -->
<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Note from "../../parts/Note.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import { attempt } from "../../state/toast.svelte";

  let { project, dismissible = false }: { project: string; dismissible?: boolean } = $props();
  const check = live(() => ipc.checkCommand({ project }), ["projects"]);
  const key = $derived(`check.dismissed.${project}`);
  let dismissed = $derived(dismissible && localStorage.getItem(key) !== null);
  const line = $derived(check.value && !check.value.line && !dismissed ? check.value.suggestion : null);

  function dismiss() {
    localStorage.setItem(key, "true");
    dismissed = true;
  }
</script>

{#if line}
  <Note tone="accent">
    <Text text={t("check.offer", { command: line })} />
    {#snippet action()}
      <button onclick={() => attempt(() => ipc.setCheckCommand({ project, line }), t("check.saved"))}>
        {t("check.accept")}
      </button>
      {#if dismissible}<button onclick={dismiss}>{t("app.dismiss")}</button>{/if}
    {/snippet}
  </Note>
{/if}
