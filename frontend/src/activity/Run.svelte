<script lang="ts">
  import { titleOf } from "../actions";
  import type { Activity } from "../backend";
  import Badge from "../parts/Badge.svelte";
  import { count } from "../text";
  import RunDetail from "./RunDetail.svelte";

  const { run, open, onopen }: { run: Activity; open: boolean; onopen: (open: boolean) => void } = $props();
  const title = $derived.by(() => {
    if (run.actions.length <= 1) return titleOf(run.actions[0] ?? "Unknown action");
    if (run.state !== "running") return count(run.actions.length, "step");
    return `Step ${run.current + 1} of ${run.actions.length}: ${titleOf(run.actions[run.current] ?? "")}`;
  });
</script>

<li>
  <button class="row wrap" aria-expanded={open} onclick={() => onopen(!open)}>
    <span class="grow">
      <span class="line">
        <strong>{title}</strong>{#if run.app}<span class="muted">&nbsp;· {run.app}</span>{/if}
      </span>
      <span class="line muted small">{new Date(run.time).toLocaleTimeString()} · {run.caller}</span>
    </span>
    <span class="row badges"><Badge of={run.risk} /><Badge of={run.state} /></span>
  </button>
  {#if open}<RunDetail {run} onedit={() => onopen(true)} />{/if}
</li>

<style>
  li {
    padding: 0;
  }
  button {
    gap: 4px 10px;
    width: 100%;
    padding: 9px 16px;
    border: 0;
    border-radius: 0;
    outline-offset: -2px;
    font-weight: 400;
    text-align: left;
  }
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
