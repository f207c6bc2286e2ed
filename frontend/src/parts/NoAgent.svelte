<script lang="ts">
  const { onconnect }: { onconnect: (step: string) => void } = $props();
</script>

<div class="stack empty">
  <h2>No agent is connected</h2>
  <p class="muted">Connect one from MindRoom, or one on this computer. It gets no access until you choose some.</p>
  <button class="primary" onclick={() => onconnect("Choose")}>Connect an Agent…</button>
</div>
