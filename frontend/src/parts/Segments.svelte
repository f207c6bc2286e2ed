<script lang="ts" generics="Value">
  interface Props {
    label: string;
    options: [Value, string][];
    value: Value;
  }
  let { label, options, value = $bindable() }: Props = $props();
  const id = $props.id();
</script>

<div role="radiogroup" aria-label={label}>
  {#each options as [option, text] (option)}
    <label><input type="radio" name={id} value={option} bind:group={value} />{text}</label>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex: none;
    padding: 2px;
    border-radius: 8px;
    background: var(--line);
  }
  label {
    position: relative;
    padding: 5px 10px;
    border-radius: 6px;
    font-size: 12.5px;
    white-space: nowrap;
  }
  label:has(:checked) {
    background: var(--card);
    box-shadow: 0 0 0 1px var(--edge);
  }
  label:has(:focus-visible) {
    outline: 2px solid var(--accent-text);
  }
  input {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    opacity: 0;
    cursor: pointer;
  }
</style>
