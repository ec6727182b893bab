<script lang="ts">
  import { t } from "../i18n/language.svelte";
  import IconButton from "../parts/IconButton.svelte";
  import { CloseIcon, CommentIcon } from "../parts/icons";
  import { spell } from "../parts/invisible";
  import { isConfirm } from "../parts/keys";
  import type { LineComment } from "../state/draft.svelte";

  interface Props {
    comment: LineComment;
    /** Whether it says which line it is about, since it does not stand beneath that. */
    apart?: boolean;
    /** Says whether it should take the focus now. */
    takesFocus: () => boolean;
    /** Hears its new text, or nothing when it is removed. */
    onchange: (text?: string) => void;
  }

  let { comment, apart = false, takesFocus, onchange }: Props = $props();
  const label = $derived(t("comment.on", { path: spell(comment.path), line: String(Math.abs(comment.id)) }));

  /** These keys leave the comment, and neither answer the question nor close the window. */
  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    if (!isConfirm(event) && (event.key !== "Escape" || event.isComposing)) return;
    event.preventDefault();
    event.stopPropagation();
    event.currentTarget.parentElement?.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
    if (comment.text.trim() === "") onchange();
  }
</script>

<div class="comment-box">
  {#if apart}<p class="muted small">{label}</p>{/if}
  <div class="row">
    <CommentIcon class="accent toned" />
    <textarea
      rows={Math.min(comment.text.split("\n").length, 6)}
      aria-label={label}
      placeholder={t("comment.hint")}
      value={comment.text}
      oninput={(event) => onchange(event.currentTarget.value)}
      {onkeydown}
      {@attach (field) => {
        if (takesFocus()) field.focus();
      }}></textarea>
    <IconButton icon={CloseIcon} label={t("comment.remove")} onclick={() => onchange()} />
  </div>
</div>

<style>
  .comment-box {
    padding: 6px 6px 6px 12px;
    border-block: 1px solid var(--line);
    background: var(--panel);
    font: 13px/1.5 var(--sans);
  }

  textarea {
    padding-block: 4px;
    resize: none;
  }
</style>
