<script lang="ts">
  import Clients from "../settings/Clients.svelte";

  const { onback, ondone }: { onback: () => void; ondone: () => void } = $props();
</script>

<h1 tabindex="-1">Add Deskbridge to your agent</h1>
<p class="muted">
  This adds one entry to its list of MCP servers. A script needs only the address and token, from Settings.
</p>
<Clients />
<div class="actions">
  <button onclick={onback}>Back</button>
  <button class="primary" onclick={ondone}>Continue</button>
</div>
