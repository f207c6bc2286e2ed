import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vite";

/** The page that the LAN server gives a phone. Both programs embed it. */
const phone = {
  base: "/connect/",
  build: { outDir: "../backend/remote/page", emptyOutDir: true, rolldownOptions: { input: "phone.html" } },
};

export default defineConfig(({ mode }) => ({
  plugins: [svelte({ configFile: false })],
  logLevel: "warn",
  ...(mode === "phone" && phone),
}));
