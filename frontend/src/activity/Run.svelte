<script lang="ts">
  import type { Activity } from "../backend";
  import RunDetail from "./RunDetail.svelte";
  import RunLine from "./RunLine.svelte";

  const { run, open, onopen }: { run: Activity; open: boolean; onopen: (open: boolean) => void } = $props();
</script>

<li>
  <button class="row wrap" aria-expanded={open} onclick={() => onopen(!open)}>
    <RunLine {run} />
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
</style>
