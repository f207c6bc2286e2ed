<script lang="ts">
  import type { Attempt } from "../attempt.svelte";
  import { backend, type Caller } from "../backend";
  import Segments from "../parts/Segments.svelte";
  import { clock } from "../text";

  const { caller, attempt }: { caller: Caller; attempt: Attempt } = $props();
  let minutes = $state(15);
</script>

<div class={["row wrap", { marked: caller.inControl || caller.wantedControl }]}>
  {#if caller.inControl}
    <div class="grow">
      {#if caller.controlSeconds > 0}
        <strong>In control for <span role="timer">{clock(caller.controlSeconds)}</span></strong>
      {:else if caller.standingSeconds > 0}
        <strong>One conversation is in control for <span role="timer">{clock(caller.standingSeconds)}</span></strong>
      {:else}
        <strong>In control for the run that you approved</strong>
      {/if}
      <p class="muted small">It can click and type. Your own input always comes first.</p>
    </div>
    <button onclick={() => attempt.run(() => backend.RevokeControl(caller.id))}>Revoke Control</button>
  {:else}
    <div class="grow">
      <strong>{caller.wantedControl ? "Wants control" : "Observing only"}</strong>
      <p class="muted small">
        {#if caller.wantedControl}
          Its input was refused.
          <button class="link" onclick={() => attempt.run(() => backend.RevokeControl(caller.id))}>Dismiss</button>
        {:else}
          {caller.kind !== "mindroom" ? "It asks before it acts." : "It cannot click or type."}
        {/if}
      </p>
    </div>
    <Segments
      label="Length of control"
      options={[5, 15, 60].map((length) => [length, `${length} min`])}
      bind:value={minutes}
    />
    <!-- It takes the place of Revoke, so it ignores the second half of a double click. -->
    <button
      class={{ primary: caller.wantedControl }}
      onclick={(click) => click.detail < 2 && attempt.run(() => backend.GrantControl(caller.id, minutes))}
    >
      Grant Control
    </button>
  {/if}
</div>

<style>
  .marked {
    background: var(--accent-wash);
  }
  [role="timer"] {
    font-variant-numeric: tabular-nums;
  }
</style>
