<script lang="ts">
  import type { Attempt } from "../attempt.svelte";
  import Notice from "./Notice.svelte";

  const { of }: { of: Attempt } = $props();
</script>

{#if of.error}
  <Notice kind="error">{of.error}</Notice>
{/if}
