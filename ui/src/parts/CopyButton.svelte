<script lang="ts">
  import { t } from "../i18n/language.svelte";
  import { attempt } from "../state/toast.svelte";
  import { CopyIcon } from "./icons";

  interface Props {
    text: string;
    label: string;
    primary?: boolean;
    oncopied?: () => Promise<unknown>;
  }

  let { text, label, primary = false, oncopied }: Props = $props();

  async function copy() {
    // The props may change while the clipboard is written.
    const copied = oncopied;
    await navigator.clipboard.writeText(text);
    await copied?.();
  }
</script>

<button type="button" class={{ primary }} onclick={() => attempt(copy, t("app.copied"))}>
  <CopyIcon />{label}
</button>
