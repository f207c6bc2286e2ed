<script lang="ts">
  import type { Caller } from "../backend";

  const { caller }: { caller: Caller } = $props();
</script>

<h2>
  {#if caller.local}{caller.name}{:else}{caller.agent} <span class="muted">for {caller.requester}</span>{/if}
</h2>
<p class="muted small">
  {caller.local
    ? "MCP clients and scripts on this computer"
    : `Through ${caller.controller.user}, end-to-end encrypted`}
</p>

<style>
  span {
    font-weight: 400;
  }
</style>
