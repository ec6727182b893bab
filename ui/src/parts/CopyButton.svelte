<script lang="ts">
  import { t } from "../i18n/language.svelte";
  import { attempt } from "../state/toast.svelte";
  import { CopyIcon } from "./icons";

  let { text, label, primary = false }: { text: string; label: string; primary?: boolean } = $props();
</script>

<button
  type="button"
  class={{ primary }}
  onclick={() => attempt(() => navigator.clipboard.writeText(text), t("app.copied"))}
>
  <CopyIcon />{label}
</button>
