<script lang="ts">
  import { titleOf } from "../actions";
  import type { Step } from "../backend";
  import Badge from "./Badge.svelte";
  import Spans from "./Spans.svelte";

  interface Props {
    steps: Step[];
    /** How the first steps ended, and which one is in progress. */
    outcomes?: string[];
    current?: number;
  }
  const { steps, outcomes = [], current }: Props = $props();
  const labels: Record<string, string> = { cwd: "folder" };
</script>

<ol>
  {#each steps as step, index (index)}
    {const shown = $derived(index === current ? "running" : outcomes[index])}
    <li aria-current={index === current ? "step" : undefined}>
      <div class="row wrap">
        <strong>{steps.length > 1 ? `${index + 1}. ` : ""}{titleOf(step.action)}</strong>
        <span class="muted small">{step.action}</span>
        <Badge of={step.risk} />
        {#if shown && steps.length > 1}<span class="state"><Badge of={shown} /></span>{/if}
      </div>
      {#if step.params.length > 0}
        <dl>
          {#each step.params as param, place (place)}
            <div class={{ long: param.length > 32 || param.name === "command" }}>
              <dt class="muted small">
                {labels[param.name] ?? param.name}{param.name === "command" ? `, ${param.length} characters` : ""}
              </dt>
              <dd><Spans spans={param.value} /></dd>
            </div>
          {/each}
        </dl>
      {/if}
    </li>
  {/each}
</ol>

<style>
  li + li {
    margin-top: 8px;
    padding-top: 8px;
    border-top: 1px solid var(--line);
  }
  .row {
    gap: 2px 8px;
  }
  .state {
    margin-left: auto;
  }
  dl,
  dl div {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
  }
  dl {
    gap: 1px 16px;
    margin-top: 3px;
  }
  dl div {
    column-gap: 6px;
  }
  dl .long {
    display: block;
    width: 100%;
  }
</style>
