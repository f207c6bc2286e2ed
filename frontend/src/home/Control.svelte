<script lang="ts">
  import type { Attempt } from "../attempt.svelte";
  import { backend, type Caller } from "../backend";
  import { clock } from "../text";

  const { caller, attempt }: { caller: Caller; attempt: Attempt } = $props();
  const lengths = [5, 15, 60];
  let minutes = $state(15);
  const id = $props.id();
</script>

<div class={["row", { marked: caller.controlSeconds > 0 || caller.wantedControl }]}>
  {#if caller.controlSeconds > 0}
    <div class="grow">
      <strong>In control for <span role="timer">{clock(caller.controlSeconds)}</span></strong>
      <p class="muted small">It can click and type. Your own input always comes first.</p>
    </div>
    <button onclick={() => attempt.run(() => backend.RevokeControl(caller.id))}>Revoke Control</button>
  {:else}
    <div class="grow">
      <strong>{caller.wantedControl ? "Wants control" : "Observing only"}</strong>
      <p class="muted small">{caller.wantedControl ? "Its input was refused." : "It cannot click or type."}</p>
    </div>
    <div class="lengths" role="radiogroup" aria-label="Length of control">
      {#each lengths as length (length)}
        <label><input type="radio" name={id} value={length} bind:group={minutes} />{length} min</label>
      {/each}
    </div>
    <!-- It takes the place of Revoke, so it ignores the second half of a double click. -->
    <button
      class="primary"
      onclick={(click) => click.detail < 2 && attempt.run(() => backend.GrantControl(caller.id, minutes))}
    >
      Grant Control
    </button>
  {/if}
</div>

<style>
  .row {
    flex-wrap: wrap;
  }
  .grow {
    min-width: 150px;
  }
  .marked {
    background: var(--accent-wash);
  }
  [role="timer"] {
    font-variant-numeric: tabular-nums;
  }
  .lengths {
    display: flex;
    padding: 2px;
    border-radius: 8px;
    background: var(--sunken);
  }
  label {
    position: relative;
    padding: 5px 9px;
    border-radius: 6px;
    color: var(--muted);
    font-size: 12.5px;
  }
  label:has(:checked) {
    background: var(--card);
    box-shadow: 0 0 0 1px var(--edge);
    color: var(--text);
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
