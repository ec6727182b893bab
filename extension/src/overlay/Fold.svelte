<script lang="ts">
  import { t } from "../i18n";

  interface Props {
    kind: "result" | "instructions" | "message";
    lines: number;
    /** The user's own words in the message, which stay in view. */
    request: string;
    onToggle: (open: boolean) => void;
  }

  const { kind, lines, request, onToggle }: Props = $props();
</script>

<div class="fold">
  {#if request}<p>{request}</p>{/if}
  <details ontoggle={({ currentTarget }) => onToggle(currentTarget.open)}>
    <summary>{$t(`fold.${kind}`)} · {$t("fold.lines", { count: lines })}</summary>
  </details>
</div>
