<script lang="ts">
  import type { ApprovalHead, RewindPreview as Preview } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { RewindForm } from "../rewind/form.svelte";
  import RewindPreview from "../rewind/RewindPreview.svelte";
  import Answers from "./Answers.svelte";

  let { head, preview }: { head: ApprovalHead; preview: Preview } = $props();
  const form = $derived(new RewindForm(preview));
</script>

<RewindPreview {form} />
<Answers {head} yes={t("rewind.undo")} ready={form.ready} choice={() => ({ rewind: form.choice() })} />
