<script lang="ts">
  import type { Span } from "../backend";

  const { spans }: { spans: Span[] } = $props();
</script>

<span class="mono">
  {#each spans as span, index (index)}<span class={span.kind}>{span.text}</span>{#if span.kind === "break"}<br
      />{/if}{/each}
</span>

<style>
  /* Every space shows, and right-to-left letters cannot reorder what is around them. */
  span span {
    direction: ltr;
    unicode-bidi: bidi-override;
    white-space: break-spaces;
  }
  .escaped,
  .break {
    border-radius: 3px;
    background: var(--accent-wash);
    color: var(--accent-text);
  }
  .lookalike {
    background: var(--caution-wash);
    text-decoration: underline wavy var(--caution);
  }
</style>
