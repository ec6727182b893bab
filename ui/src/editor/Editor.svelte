<!-- @component CodeMirror. It reads its options once, when it opens. -->
<script lang="ts">
  import type { Failure } from "../generated/engine";
  import { asFailure } from "../ipc/failure";
  import ErrorNote from "../parts/ErrorNote.svelte";
  import type { EditorOptions } from "./view";

  let options: EditorOptions = $props();
  let error = $state.raw<Failure>();

  function open(parent: HTMLElement) {
    const opened = import("./view").then(({ openEditor }) =>
      parent.isConnected ? openEditor(parent, options) : undefined,
    );
    opened.catch((thrown) => (error = asFailure(thrown)));
    return () => void opened.then((view) => view?.destroy());
  }
</script>

<ErrorNote {error} />
<div class="editor syntax" {@attach open}></div>

<style>
  .editor {
    flex: 1 1 auto;
    min-height: 30px;
    overflow: hidden;
    border: 1px solid var(--edge);
    border-radius: var(--radius);
    background: var(--page);
  }

  .editor:focus-within {
    border-color: var(--accent);
  }
</style>
