// Relays lines of JSON to an official TypeScript MCP client, and prints what it answers.
// Arguments: the SDK's major version, and then either URL and token, or a command.
import { createInterface } from "node:readline";

const [version, target, ...rest] = process.argv.slice(2);
const modules =
  version === "1"
    ? ["index", "stdio", "streamableHttp"].map((name) => `@modelcontextprotocol/sdk/client/${name}.js`)
    : ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(name)))));

const client = new sdk.Client({ name: "relay", version });
await client.connect(
  target.startsWith("http")
    ? new sdk.StreamableHTTPClientTransport(new URL(target), {
        requestInit: { headers: { Authorization: `Bearer ${rest[0]}` } },
      })
    : new sdk.StdioClientTransport({ command: target, args: rest, env: process.env }),
);

for await (const line of createInterface({ input: process.stdin })) {
  const { name, arguments: given, cancelAt } = JSON.parse(line);
  const progress = [];
  const abort = new AbortController();
  const onprogress = ({ message }) => progress.push(message) && message === cancelAt && abort.abort();
  const options = { signal: abort.signal, ...(cancelAt && { onprogress }) };
  const start = performance.now();
  const call = name
    ? client.callTool({ name, arguments: given }, ...(version === "1" ? [undefined, options] : [options]))
    : client.listTools();
  const result = await call.catch((error) => ({ thrown: error.message, code: error.code }));
  console.log(JSON.stringify({ ...result, progress, ms: performance.now() - start }));
}
await client.close();
