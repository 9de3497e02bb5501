// As python_sdk.py, with the official TypeScript SDK.
const { createInterface } = require("node:readline");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const { ErrorCode } = require("@modelcontextprotocol/sdk/types.js");

async function main(gate) {
  const client = new Client({ name: "typescript", version: "1" });
  const transport = gate.url
    ? new StreamableHTTPClientTransport(new URL(gate.url), { requestInit: { headers: gate.headers } })
    : new StdioClientTransport(gate);
  await client.connect(transport, { timeout: 180_000 });
  await client.listTools(); // From here on, it checks results against their schemas.
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, values, seconds] = JSON.parse(line);
    try {
      const result = await client.callTool({ name, arguments: values }, undefined, { timeout: seconds * 1000 });
      console.log(JSON.stringify(result.content.map((each) => each.text).join("\n")));
    } catch (error) {
      if (error.code !== ErrorCode.RequestTimeout) throw error;
      console.log("null");
    }
  }
  await client.close();
}

main(JSON.parse(process.argv[2]));
