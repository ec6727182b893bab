<script lang="ts">
  import type { ApprovalHead, RewindPreview as Preview } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { RewindForm } from "../rewind/form.svelte";
  import RewindPreview from "../rewind/RewindPreview.svelte";
  import type { Draft } from "../state/draft.svelte";
  import Answers from "./Answers.svelte";

  let { head, preview, draft }: { head: ApprovalHead; preview: Preview; draft: Draft } = $props();
  const form = $derived(new RewindForm(preview, draft));
</script>

<RewindPreview {form} />
<Answers {head} {draft} yes={t("rewind.undo")} ready={form.ready} choice={() => ({ rewind: form.choice() })} />
