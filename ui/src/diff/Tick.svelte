<script lang="ts">
  import { spell } from "../parts/invisible";

  let { state, label, set }: { state: boolean | "mixed"; label: string; set: (ticked: boolean) => void } = $props();
</script>

<input
  class="tick"
  type="checkbox"
  aria-label={spell(label)}
  checked={state === true}
  indeterminate={state === "mixed"}
  onchange={(event) => set(event.currentTarget.checked)}
/>
