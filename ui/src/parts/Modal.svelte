<!-- @component A dialog within the window, open for as long as it is mounted. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Text from "./Text.svelte";

  let {
    title,
    wide = false,
    onclose,
    children,
  }: { title: string; wide?: boolean; onclose: () => void; children: Snippet } = $props();
  const id = $props.id();

  function open(dialog: HTMLDialogElement) {
    const opener = document.activeElement;
    dialog.showModal();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }
</script>

<dialog class={{ wide }} aria-labelledby={id} {onclose} {@attach open}>
  <h2 class="bar" {id}><Text text={title} /></h2>
  {@render children()}
</dialog>

<style>
  dialog {
    flex-direction: column;
    width: 480px;
    max-width: calc(100% - 32px);
    max-height: calc(100% - 32px);
    margin: auto;
    padding: 0;
    border: 1px solid var(--line);
    border-radius: 11px;
    background: var(--page);
    color: inherit;
    box-shadow: var(--shadow);
  }

  dialog[open] {
    display: flex;
  }

  dialog::backdrop {
    background: rgb(12 14 24 / 45%);
  }

  .wide {
    width: 1000px;
    height: 660px;
  }

  h2 {
    padding-block: 13px;
    font-size: 15px;
  }
</style>
