<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    kind: "info" | "good" | "caution" | "error";
    children: Snippet;
    /** The button that deals with it. */
    action?: Snippet;
  }
  const { kind, children, action }: Props = $props();

  function reveal(notice: HTMLElement): void {
    if (kind === "error") notice.scrollIntoView({ block: "nearest" });
  }
</script>

<div class="notice row wrap {kind}" role={kind === "error" ? "alert" : "status"} {@attach reveal}>
  <p class="grow">{@render children()}</p>
  {@render action?.()}
</div>

<style>
  .notice {
    padding: 10px 14px;
    border-radius: 8px;
    background: var(--accent-wash);
  }
  .good {
    background: var(--good-wash);
  }
  .caution {
    background: var(--caution-wash);
  }
  .error {
    background: var(--danger-wash);
    color: var(--danger-text);
  }
</style>
