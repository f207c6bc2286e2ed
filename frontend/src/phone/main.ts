import { mount } from "svelte";
import "../style.css";
import Phone from "./Phone.svelte";

// A second link that is opened in this tab changes only the fragment.
addEventListener("hashchange", () => location.reload());

const code = new URLSearchParams(location.hash.slice(1)).get("pair") ?? "";
history.replaceState(null, "", location.pathname);
mount(Phone, { target: document.body, props: { code } });
