<script lang="ts">
  import { untrack } from "svelte";
  import icon from "../icon.svg";
  import { savedToken } from "./api";
  import Pair from "./Pair.svelte";
  import Watch from "./Watch.svelte";

  const { code }: { code: string } = $props();
  let screen = $state(untrack(() => (code ? "pair" : savedToken() ? "watch" : "unpaired")));
</script>

{#if screen === "pair"}
  <Pair {code} ondone={() => (screen = "watch")} />
{:else if screen === "watch"}
  <Watch onunpaired={() => (screen = "unpaired")} />
{:else}
  <main class="empty">
    <img src={icon} alt="" width="72" height="72" />
    <h1>This device is not paired</h1>
    <p class="muted">In Deskbridge on the computer, open Computers, choose Pair a Phone, and scan its code.</p>
  </main>
{/if}

<style>
  :global(html) {
    font-size: 16px;
  }
  :global(body) {
    height: 100dvh;
  }
  :global(button:not(.link, [role="switch"])) {
    min-height: 44px;
  }
</style>
