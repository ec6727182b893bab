<script lang="ts">
  import type { Rewind } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Loaded from "../../parts/Loaded.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { RewindForm } from "../../rewind/form.svelte";
  import RewindPreview from "../../rewind/RewindPreview.svelte";
  import { Draft } from "../../state/draft.svelte";
  import { live } from "../../state/live.svelte";
  import DialogActions from "./DialogActions.svelte";

  interface Props {
    project: string;
    rewind: Rewind;
    /** What is undone is itself the undo of a task, so to the user this is a redo. */
    putsBack?: boolean;
    onclose: () => void;
  }

  let { project, rewind, putsBack = false, onclose }: Props = $props();
  const direction = $derived(rewind.kind === "redo" || putsBack ? "redo" : "undo");
  const preview = live(() => ipc.previewRewind({ project, rewind }), ["history"]);
  const draft = new Draft();
  const form = $derived(preview.value && new RewindForm(preview.value, draft));
</script>

<Modal wide title={t(`rewind.${direction}_title`)} {onclose}>
  <Loaded from={preview}>
    {#if form}<RewindPreview {form} />{/if}
  </Loaded>
  <DialogActions
    verb={t(`rewind.${direction}`)}
    done={t(`rewind.${direction}_done`)}
    work={form?.ready && !preview.error ? () => ipc.rewind({ project, rewind, choice: form.choice() }) : undefined}
    {onclose}
  />
</Modal>
