<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type Status } from "../backend";
  import { Loaded } from "../loaded.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Failure from "../parts/Failure.svelte";
  import { count } from "../text";

  const { status }: { status: Status } = $props();
  const saved = new Loaded(() => status && backend.Functions()); // Each new status fetches them again.
  const changing = new Attempt();
</script>

<div class="card">
  {#each saved.value ?? [] as { name, description, parameters, steps } (name)}
    <Confirm
      label="Remove"
      warning="Its steps are deleted, and agents can no longer call it."
      onconfirm={() => changing.run(() => backend.RemoveFunction(name))}
    >
      <p class="mono"><strong>{name}</strong>({parameters.join(", ")})</p>
      <p class="muted small">{count(steps, "step")}. {description}</p>
    </Confirm>
  {/each}
  <div class="row wrap">
    <p class="grow muted small">
      A function is a run that agents can repeat by name. Save one from Activity, or add a file.
    </p>
    <button onclick={() => changing.run(backend.ImportFunction)}>Add File…</button>
  </div>
</div>
<Failure of={saved} />
<Failure of={changing} />
