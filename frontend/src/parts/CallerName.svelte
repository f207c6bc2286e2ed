<script lang="ts">
  import type { Caller } from "../backend";

  const { caller }: { caller: Caller } = $props();
  const through = $derived(caller.controller.user && `through ${caller.controller.user}, end-to-end encrypted`);
  const origins: Record<string, string> = $derived({
    local: "MCP clients and scripts on this computer",
    peer: `Agents on a paired computer, ${through || "on this network"}`,
    device: "A paired phone or script, on this network",
    anyone: "Nothing proves who they are. This is never saved.",
    mindroom: `MindRoom, ${through}`,
  });
</script>

<h2>
  {#if caller.kind === "mindroom"}
    {caller.agent} <span class="muted">for {caller.requester}</span>
  {:else}
    {caller.name}
  {/if}
</h2>
<p class="muted small">{origins[caller.kind]}</p>

<style>
  span {
    font-weight: 400;
  }
</style>
