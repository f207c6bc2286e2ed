<script lang="ts">
  import { backend, type Activity } from "../backend";
  import { Loaded } from "../loaded.svelte";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";
  import Steps from "../parts/Steps.svelte";
  import { plain } from "../text";
  import SaveFunction from "./SaveFunction.svelte";

  const { run, onedit }: { run: Activity; onedit: () => void } = $props();
  // Unlike the run, these stay the same from one status to the next.
  const id = $derived(run.id);
  const pictures = $derived(run.pictures);
  const steps = new Loaded(() => backend.ActivitySteps(id));
  const picture = new Loaded(async () => (pictures > 0 ? backend.ActivityPicture(id) : ""));
  let saving = $state(false);
  let saved = $state("");
</script>

<div class="stack">
  <Failure of={steps} />
  {#if steps.value?.length}
    <div class="well">
      <Steps steps={steps.value} outcomes={run.outcomes} current={run.state === "running" ? run.current : undefined} />
    </div>
  {/if}
  {#if run.problem}<p class="small">{run.problem}</p>{/if}
  {#if picture.value}<img src={picture.value} alt="What the agent saw" />{/if}
  {#if saving && steps.value}
    <SaveFunction
      {id}
      steps={steps.value}
      ondone={(name) => {
        saving = false;
        saved = name;
      }}
    />
  {:else if run.decision}
    {#if saved}<Notice kind="good">Saved. Local agents can now call {saved}.</Notice>{/if}
    <div class="row wrap small">
      <p class="grow muted">Over {plain(run.door)}, {plain(run.decision)}, {run.durationMs} ms</p>
      {#if run.state === "completed" && run.door !== "matrix"}
        <button
          class="link"
          onclick={() => {
            saving = true;
            onedit();
          }}
        >
          Save as Function…
        </button>
      {/if}
    </div>
  {/if}
</div>

<style>
  .stack {
    gap: 10px;
    padding: 2px 16px 12px;
  }
  img {
    align-self: center;
    max-width: 100%;
    max-height: 320px;
    border: 1px solid var(--line);
    border-radius: 6px;
    object-fit: contain;
  }
</style>
