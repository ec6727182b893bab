<script lang="ts">
  import type { Task } from "../../generated/engine";
  import { taskTitle } from "../../i18n/codes";
  import { NextIcon } from "../../parts/icons";
  import Text from "../../parts/Text.svelte";
  import TaskFacts from "../task/TaskFacts.svelte";

  let { task, focused, onclick }: { task: Task; focused: boolean; onclick: () => void } = $props();

  function returnFocus(button: HTMLElement) {
    if (focused && document.activeElement === document.body) button.focus();
  }
</script>

<div class="task card">
  <button class="entry" {onclick} {@attach returnFocus}>
    <span class="grow stack">
      <strong class="clipped"><Text text={taskTitle(task).slice(0, 300)} lines /></strong>
      <TaskFacts {task} />
    </span>
    <NextIcon class="muted" />
  </button>
</div>

<style>
  button.entry {
    display: flex;
    padding: 10px 14px;
    border-radius: 8px;
  }

  .stack {
    gap: 2px;
  }

  strong {
    font-weight: 600;
  }
</style>
