<script lang="ts">
  import { titleOf } from "../actions";
  import { Attempt } from "../attempt.svelte";
  import { backend, type Step } from "../backend";
  import Failure from "../parts/Failure.svelte";

  const { id, steps, ondone }: { id: number; steps: Step[]; ondone: (name: string) => void } = $props();
  const slots = $derived(
    steps.flatMap(({ action, params }, step) =>
      params
        .filter(({ name, canVary }) => canVary && !["app", "role"].includes(name))
        .map(({ name }) => ({
          step,
          key: name,
          label: `${steps.length > 1 ? `${step + 1}. ` : ""}${titleOf(action)}: ${name}`,
        })),
    ),
  );
  let name = $state("");
  let description = $state("");
  let varied = $state<number[]>([]);
  const saving = new Attempt();

  function save(event: SubmitEvent): void {
    event.preventDefault();
    const chosen = slots.filter((_, index) => varied.includes(index));
    const callable = name.trim().toLowerCase().replaceAll(/\s+/g, "_");
    void saving.run(async () => {
      await backend.SaveActivity(id, callable, description, chosen);
      ondone(callable);
    });
  }
</script>

<form class="stack" aria-label="Save as function" onsubmit={save}>
  <p class="muted small">
    Agents can then repeat these steps by name. They need the same access and approval each time.
  </p>
  <div class="field">
    <label for="function-name">Name</label>
    <input id="function-name" required spellcheck="false" bind:value={name} {@attach (box) => box.focus()} />
  </div>
  <div class="field">
    <label for="function-description">What it does</label>
    <input id="function-description" bind:value={description} />
  </div>
  {#if slots.length > 0}
    <fieldset>
      <legend>Values that the agent gives each time</legend>
      {#each slots as slot, index (index)}
        <label class="row small"><input type="checkbox" value={index} bind:group={varied} />{slot.label}</label>
      {/each}
    </fieldset>
  {/if}
  <Failure of={saving} />
  <div class="actions">
    <button type="button" onclick={() => ondone("")}>Cancel</button>
    <button class="primary" disabled={saving.busy}>Save</button>
  </div>
</form>

<style>
  form {
    gap: 10px;
  }
  fieldset,
  legend {
    padding: 0;
    border: 0;
  }
  label.row {
    min-height: 26px;
  }
</style>
