<script lang="ts">
  import { titleOf } from "../actions";
  import { Attempt } from "../attempt.svelte";
  import { backend, type Caller, type Status } from "../backend";
  import Copy from "../parts/Copy.svelte";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";
  import Requirements from "../settings/Requirements.svelte";
  import Sharing from "../settings/Sharing.svelte";
  import { plain, sentence } from "../text";

  const {
    status,
    callers,
    onback,
    ondone,
  }: { status: Status; callers: Caller[]; onback: () => void; ondone: () => void } = $props();
  const starting = new Attempt();
  const arrived = $derived(callers.find((caller) => caller.lastAction)?.lastAction);
  const grants = $derived(callers.map((caller) => caller.grant));
  const usesApps = $derived(grants.some((grant) => grant.apps.length > 0));
  const empty = $derived(
    !usesApps && !grants.some((grant) => grant.folders.length > 0 || grant.shell || grant.clipboard || grant.browser),
  );
  const request = $derived(
    `${callers[0]?.kind === "local" ? "Use Deskbridge" : "Use the desktop tool"} to tell me what ${usesApps ? "you can see" : "you are allowed to do"} on my computer.`,
  );
</script>

{#if status.connection === "off"}
  <h1 tabindex="-1">Ready to start</h1>
  <p class="muted">The agent can then observe what you allowed. Stop is always at the top of this window.</p>
  {#if empty}<Notice kind="caution">
      It is allowed nothing yet. Go back to choose an app, a folder or the shell.
    </Notice>{/if}
  {#if usesApps}<Requirements />{/if}
  {#if status.problem && !starting.error}<Notice kind="error">{sentence(status.problem)}</Notice>{/if}
  <Failure of={starting} />
  <div class="actions">
    <button onclick={onback}>Back</button>
    <button onclick={ondone}>Start Later</button>
    <button class="primary" disabled={starting.busy} onclick={() => starting.run(backend.Start)}>Start</button>
  </div>
{:else}
  <h1 tabindex="-1">{arrived ? "Your agent is connected" : "Try it"}</h1>
  {#if status.notShared}<Sharing problem={status.notShared} />{/if}
  {#if arrived}
    <Notice kind="good">A command has arrived: {titleOf(arrived.action)} · {plain(arrived.outcome)}</Notice>
    <p class="muted">Home is where you grant control. Activity shows each thing that the agent does and sees.</p>
  {:else}
    <p class="muted">Ask your agent something like this:</p>
    <div class="card">
      <div class="row wrap">
        <p class="grow">{request}</p>
        <Copy text={request} what="request" />
      </div>
    </div>
    {#if status.problem}<Notice kind="caution">{sentence(status.problem)}</Notice>{/if}
    <Notice kind="info">Waiting for its first command.</Notice>
  {/if}
  <div class="actions">
    <button onclick={onback}>Back</button>
    <button class={{ primary: arrived }} onclick={ondone}>Done</button>
  </div>
{/if}
