<script lang="ts">
  import { titleOf } from "../actions";
  import type { Activity } from "../backend";
  import Badge from "../parts/Badge.svelte";
  import { count } from "../text";

  const { run }: { run: Activity } = $props();
  const title = $derived.by(() => {
    if (run.actions.length <= 1) return titleOf(run.actions[0] ?? "Unknown action");
    if (run.state !== "running") return count(run.actions.length, "step");
    return `Step ${run.current + 1} of ${run.actions.length}: ${titleOf(run.actions[run.current] ?? "")}`;
  });
</script>

<span class="grow">
  <span class="line">
    <strong>{title}</strong>{#if run.peer}&nbsp;on {run.peer}{/if}{#if run.app}<span class="muted">
        &nbsp;· {run.app}
      </span>{/if}
  </span>
  <span class="line muted small">{new Date(run.time).toLocaleTimeString()} · {run.caller}</span>
</span>
<span class="row badges"><Badge of={run.risk} /><Badge of={run.state} /></span>

<style>
  .line {
    display: block;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .badges {
    gap: 6px;
  }
</style>
