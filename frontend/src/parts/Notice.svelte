<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    kind: "info" | "caution" | "error";
    children: Snippet;
    /** The button that deals with it. */
    action?: Snippet;
  }
  const { kind, children, action }: Props = $props();
</script>

<div class="notice row {kind}" role={kind === "error" ? "alert" : "status"}>
  <p class="grow">{@render children()}</p>
  {@render action?.()}
</div>

<style>
  .notice {
    padding: 10px 14px;
    border-radius: 8px;
    background: var(--accent-wash);
  }
  .caution {
    background: var(--caution-wash);
  }
  .error {
    background: var(--danger-wash);
    color: var(--danger-text);
  }
</style>
