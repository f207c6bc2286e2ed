<script lang="ts" generics="Name extends string">
  let { names, current = $bindable() }: { names: readonly Name[]; current: Name } = $props();
</script>

<div>
  {#each names as name (name)}
    <button aria-current={name === current ? "page" : undefined} onclick={() => (current = name)}>{name}</button>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    gap: 0 min(22px, 3vw);
  }
  button {
    padding: 7px 1px;
    font-size: min(1em, 3.9vw);
    border: 0;
    border-bottom: 2px solid transparent;
    border-radius: 0;
    background: none;
    color: var(--muted);
    outline-offset: 0;
  }
  button[aria-current] {
    border-color: var(--accent-text);
    color: var(--text);
  }
</style>
