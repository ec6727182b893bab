<!-- @component A text box and its button. The text is cleared once `work` succeeds, unless that gives `false`. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import { isConfirm } from "../../parts/keys";
  import { Task } from "../../state/task.svelte";

  interface Props {
    label: string;
    verb: string;
    rows: number;
    primary?: boolean;
    work: (text: string) => Promise<unknown>;
    oninput?: (text: string) => void;
    children?: Snippet;
  }

  let { label, verb, rows, primary = false, work, oninput, children }: Props = $props();
  const task = new Task();
  let text = $state("");
  const ready = $derived(text.trim() !== "");

  function submit(event: Event) {
    event.preventDefault();
    if (!ready) return;
    void task.run(async () => {
      if ((await work(text)) !== false) text = "";
    });
  }
</script>

<form class="stack" onsubmit={submit}>
  <textarea
    {rows}
    aria-label={label}
    placeholder={label}
    spellcheck="false"
    bind:value={text}
    oninput={(event) => oninput?.(event.currentTarget.value)}
    onkeydown={(event) => {
      if (isConfirm(event)) submit(event);
    }}></textarea>
  <ErrorNote error={task.error} />
  <div class="row wrapping">
    <button class={{ primary }} disabled={!ready || task.busy}>{verb}</button>
    {@render children?.()}
  </div>
</form>
