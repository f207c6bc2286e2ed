<script lang="ts">
  import Segments from "../parts/Segments.svelte";
  import Switch from "../parts/Switch.svelte";
  import BrowserSetup from "./BrowserSetup.svelte";

  const { mode, onchange }: { mode: string | undefined; onchange: (mode: string) => void } = $props();
  let settingUp = $state(false);
</script>

<div class="stack">
  <Switch
    label="Browser"
    detail="The agent reads web pages. With control, it opens them, clicks and types."
    on={Boolean(mode)}
    onchange={(on) => onchange(on ? "separate" : "off")}
  />
  {#if mode}
    <div class="row wrap">
      <Segments
        label="Browser profile"
        options={[
          ["separate", "Separate profile"],
          ["extension", "My profile"],
        ]}
        bind:value={() => mode, onchange}
      />
      <button aria-expanded={settingUp} onclick={() => (settingUp = !settingUp)}>
        {settingUp ? "Hide Setup" : "Set Up Browser…"}
      </button>
    </div>
    <p class={["well small", { wide: mode === "extension" }]}>
      {#if mode === "extension"}
        The agent can read the tabs of your profile. With control, it acts as you on every site that you are signed in
        to, and reaches every address that your browser can, your own network included.
      {:else}
        A profile of Deskbridge's own, without your sign-ins. Agents share it, and it stays signed in to any site that
        you or they sign in to there. It reaches your own network too.
      {/if}
    </p>
    {#if settingUp}
      {#key mode}<BrowserSetup {mode} />{/key}
    {/if}
  {/if}
</div>

<style>
  .stack {
    gap: 10px;
  }
  .row {
    justify-content: space-between;
  }
  .wide {
    background: var(--caution-wash);
  }
</style>
