// Usage: node drive.js sdk|client COMMAND [ARG...]
// Connects an official client to the server COMMAND. Each line of input is [METHOD, PARAMS] for
// that client; each line of output is {result} or {error}, and the progress that came before it.
import { createInterface } from "node:readline";

const CLIENTS = {
  sdk: {
    modules: ["@modelcontextprotocol/sdk/client/index.js", "@modelcontextprotocol/sdk/client/stdio.js"],
    options: {},
    callTool: (client, params, options) => client.callTool(params, undefined, options),
  },
  client: {
    modules: ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"],
    options: { versionNegotiation: { mode: { pin: "2026-07-28" } } },
    callTool: (client, params, options) => client.callTool(params, options),
  },
};

const [name, command, ...args] = process.argv.slice(2);
const kind = CLIENTS[name];
const [{ Client }, { StdioClientTransport }] = await Promise.all(kind.modules.map((path) => import(path)));
const client = new Client({ name: "emufs-tests", version: "1" }, kind.options);
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

for await (const line of createInterface({ input: process.stdin })) {
  const [method, params] = JSON.parse(line);
  const progress = [];
  try {
    const result = await (method === "callTool"
      ? kind.callTool(client, params, { onprogress: (report) => progress.push(report) })
      : client[method](params));
    console.log(JSON.stringify({ result, progress }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
await client.close();
