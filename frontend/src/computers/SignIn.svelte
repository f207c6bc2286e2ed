<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend } from "../backend";
  import Failure from "../parts/Failure.svelte";
  import Credentials from "../wizard/Credentials.svelte";

  const { signInAddress, ondone }: { signInAddress?: string; ondone: () => void } = $props();
  const locating = new Attempt();
  let user = $state("");
  let server = $state("");
  let homeserver = $state("");

  function locate(event: SubmitEvent): void {
    event.preventDefault();
    void locating.run(async () => (homeserver = await backend.LocateAccount(server, user)));
  }
</script>

<h1>Sign in to Matrix</h1>
{#if homeserver}
  <p class="muted">This computer becomes a device of <strong>{user}</strong> on {homeserver}.</p>
  <Credentials
    {homeserver}
    user={user.trim()}
    {signInAddress}
    initialProxy={{ cloudflareAccess: false, headersFile: "" }}
    blocked={false}
    onback={() => (homeserver = "")}
    {ondone}
  />
{:else}
  <p class="muted">Paired computers then reach each other through their homeservers, end-to-end encrypted.</p>
  <form class="stack" onsubmit={locate}>
    <div class="field">
      <label for="user">Matrix user</label>
      <input id="user" required spellcheck="false" placeholder="@me:example.org" bind:value={user} />
    </div>
    <div class="field">
      <label for="server">Homeserver</label>
      <input id="server" spellcheck="false" placeholder="Found from the user" bind:value={server} />
    </div>
    <Failure of={locating} />
    <div class="actions">
      <button type="button" onclick={ondone}>Cancel</button>
      <button class="primary" disabled={locating.busy}>Continue</button>
    </div>
  </form>
{/if}
