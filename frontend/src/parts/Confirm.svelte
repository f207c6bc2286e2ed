<script lang="ts">
  import type { Snippet } from "svelte";

  /** A row whose button says what will happen, and asks again, before it acts. */
  interface Props {
    label: string;
    /** Whom it is about, where several rows have one label. */
    of?: string;
    warning: string;
    onconfirm: () => void;
    children: Snippet;
  }
  const { label, of, warning, onconfirm, children }: Props = $props();
  let asking = $state(false);
</script>

<div class="stack">
  <div class="row wrap">
    <div class="grow">{@render children()}</div>
    <button
      aria-label={of && !asking ? `${label} ${of}` : undefined}
      aria-expanded={asking}
      onclick={() => (asking = !asking)}
    >
      {asking ? "Cancel" : `${label}…`}
    </button>
  </div>
  {#if asking}
    <div class="row wrap well" role="alert">
      <p class="grow small">{warning}</p>
      <button
        class="danger"
        onclick={() => {
          asking = false;
          onconfirm();
        }}
      >
        {label}
      </button>
    </div>
  {/if}
</div>

<style>
  .stack {
    gap: 8px;
  }
</style>
