// Relays lines of JSON to cua-driver, which runs in this process, and prints how long each call took.
import { createInterface } from "node:readline";
import { CuaDriver } from "@trycua/cua-driver";

const rival = CuaDriver.create(undefined);
for await (const line of createInterface({ input: process.stdin })) {
  const { name, arguments: given } = JSON.parse(line);
  const began = performance.now();
  const { isError, text, structuredJson } = await rival.callTool(name, JSON.stringify(given));
  const ms = performance.now() - began;
  const structuredContent = name === "list_windows" ? JSON.parse(structuredJson) : undefined;
  console.log(JSON.stringify({ ms, isError, content: [{ text: isError ? text : "" }], structuredContent }));
}
await rival.shutdown();
