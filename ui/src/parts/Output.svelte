<!-- @component Long text in a box of its own. With `follow`, it stays at its end until the user scrolls away. -->
<script lang="ts">
  import Text from "./Text.svelte";

  let { text, label, follow = false }: { text: string; label: string; follow?: boolean } = $props();
  let atEnd = true;

  function keepAtEnd(box: HTMLElement) {
    if (text && follow && atEnd) box.scrollTop = box.scrollHeight;
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<pre
  class={["scrolling", { follow }]}
  role="group"
  aria-label={label}
  tabindex="0"
  onscroll={({ currentTarget: box }) => (atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 24)}
  {@attach keepAtEnd}><Text {text} lines /></pre>

<style>
  pre {
    max-height: 260px;
    padding: 8px 10px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--panel);
  }

  .follow {
    height: 128px;
  }
</style>
