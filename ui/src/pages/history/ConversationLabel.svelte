<script lang="ts">
  import { askerName } from "../../i18n/codes";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import { spell } from "../../parts/invisible";
  import { live } from "../../state/live.svelte";

  let { id }: { id: string | null } = $props();
  const conversation = live(async () => (id === null ? null : ipc.conversation({ id })), "once");
  const label = $derived.by(() => {
    if (id === null) return t("backups.by_you");
    if (conversation.error) return t("activity.no_request");
    if (!conversation.value) return "";
    const { asker, request } = conversation.value;
    return spell([askerName(asker), request.replace(/\s+/g, " ")].filter(Boolean).join(" · "));
  });
</script>

<p class="clipped muted" title={label}>{label}</p>

<style>
  p {
    box-sizing: content-box;
    height: 17px;
    padding: 8px 10px 3px;
    font-size: 11px;
    font-weight: 600;
  }
</style>
