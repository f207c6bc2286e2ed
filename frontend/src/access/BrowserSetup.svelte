<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend } from "../backend";
  import { Loaded } from "../loaded.svelte";
  import Copy from "../parts/Copy.svelte";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";
  import { sentence } from "../text";
  import BrowserChoice from "./BrowserChoice.svelte";
  import ExtensionToken from "./ExtensionToken.svelte";

  const { mode }: { mode: string } = $props();
  const loaded = new Loaded(backend.BrowserSetup);
  const setup = $derived(loaded.value);
  const testing = new Attempt();
  let works = $state(false);

  function changed(): void {
    works = false;
    loaded.reload();
  }

  async function test(): Promise<void> {
    works = false;
    await testing.run(() => backend.TestBrowser(mode).finally(loaded.reload));
    works = !testing.error;
  }
</script>

<!-- The person may just have installed something. -->
<svelte:window onfocus={loaded.reload} />

<Failure of={loaded} />
{#if setup}
  <ol class="card" aria-label="Browser setup" {@attach (list) => list.scrollIntoView({ block: "nearest" })}>
    <li class={["row wrap", { missing: setup.found.nodeProblem }]}>
      <div class="grow">
        <strong>Node.js</strong>
        <p class="muted small">
          It runs Playwright MCP {setup.found.version}{setup.found.downloaded
            ? "."
            : ", which npm downloads at the first start."}
        </p>
        {#if setup.found.nodeProblem}<p class="small">{sentence(setup.found.nodeProblem)}</p>{/if}
      </div>
      {#if setup.found.nodeProblem}
        <button onclick={loaded.reload}>Check Again</button>
      {:else}
        <span class="ready small">Ready, {setup.found.node}</span>
      {/if}
    </li>
    <li><BrowserChoice {setup} withProfiles={mode === "extension"} onchange={changed} /></li>
    {#if mode === "extension"}
      <li class="row wrap">
        <div class="grow">
          <strong>Extension</strong>
          <p class="muted small">
            {setup.found.hasExtension
              ? "Playwright's extension connects that profile."
              : "Add Playwright's extension to that profile, or copy its link to open it there."}
          </p>
        </div>
        {#if setup.found.hasExtension}
          <span class="ready small">Installed</span>
        {:else}
          <button onclick={backend.OpenExtensionPage}>Get Extension</button>
          <Copy text={setup.extensionUrl} what="link" />
        {/if}
      </li>
      <li><ExtensionToken place={setup.token} onchange={changed} /></li>
    {/if}
    <li class="stack">
      <div class="row wrap">
        <div class="grow">
          <strong>Connection</strong>
          <p class="muted small">
            {mode === "extension"
              ? `Your browser opens the extension's page.${setup.token ? "" : " Allow the connection there."}`
              : "The browser opens, and closes again."}
          </p>
        </div>
        <button disabled={testing.busy} onclick={test}>{testing.busy ? "Testing…" : "Test Connection"}</button>
      </div>
      {#if works}<Notice kind="good">The connection works.</Notice>{:else if !testing.busy}<Failure of={testing} />{/if}
    </li>
  </ol>
{:else if !loaded.error}
  <p class="muted" role="status">Checking…</p>
{/if}

<style>
  ol {
    scroll-margin: 16px;
  }
  .missing {
    background: var(--caution-wash);
  }
  .ready {
    color: var(--good);
    font-weight: 600;
  }
</style>
