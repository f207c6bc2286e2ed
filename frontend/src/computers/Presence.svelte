<script lang="ts">
  const { state }: { state: string } = $props();
  const words: Record<string, string> = { online: "Online", connecting: "Not answering", offline: "Offline" };
</script>

<span class="small muted {state}">{words[state]}</span>

<style>
  span {
    margin-left: 6px;
    font-weight: 400;
    white-space: nowrap;
  }
  span::before {
    display: inline-block;
    width: 7px;
    height: 7px;
    margin: 0 5px 1px 0;
    border-radius: 50%;
    background: var(--edge);
    content: "";
  }
  .online::before {
    background: var(--good);
  }
  .connecting::before {
    background: var(--caution);
  }
</style>
