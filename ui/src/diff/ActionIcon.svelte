<script lang="ts">
  import type { Action } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { CreatedIcon, DeletedIcon, ModifiedIcon, RenamedIcon } from "../parts/icons";

  const icons = { create: CreatedIcon, modify: ModifiedIcon, delete: DeletedIcon, rename: RenamedIcon };
  const tones = { create: "good", modify: "neutral", delete: "bad", rename: "accent" };

  let { action }: { action: Action } = $props();
  const Icon = $derived(icons[action]);
</script>

<Icon class="toned {tones[action]}" role="img" aria-label={t(`action.${action}`)} />
