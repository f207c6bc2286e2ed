<script lang="ts">
  import type { Status } from "../backend";
  import Segments from "../parts/Segments.svelte";
  import Audit from "./Audit.svelte";
  import Live from "./Live.svelte";

  const { status }: { status: Status } = $props();
  let live = $state(true);
</script>

<div class="row">
  <Segments
    label="View"
    options={[
      [true, "Live"],
      [false, "Audit Log"],
    ]}
    bind:value={live}
  />
</div>
{#if live}<Live {status} />{:else}<Audit {status} />{/if}
