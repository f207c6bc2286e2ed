<script lang="ts">
  import { plain } from "../text";

  /** A risk, or the state of a run or step. */
  const { of }: { of: string } = $props();
  const risk = $derived(["low", "medium", "high", "critical"].includes(of));
</script>

<span class="small {of}">{risk ? `${of} risk` : plain(of)}</span>

<style>
  span {
    flex: none;
    padding: 1px 8px;
    border-radius: 9px;
    box-shadow: inset 0 0 0 1px var(--line);
    color: var(--muted);
    font-size: 12px;
    white-space: nowrap;
  }
  .running,
  .medium {
    background: var(--accent-wash);
    color: var(--accent-text);
  }
  .completed {
    background: var(--good-wash);
    color: var(--good);
  }
  .asking,
  .high,
  .failed,
  .unknown {
    background: var(--caution-wash);
    color: var(--caution-text);
  }
  .critical {
    background: var(--danger-wash);
    color: var(--danger-text);
  }
</style>
