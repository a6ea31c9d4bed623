// Prints what the TypeScript SDK's client gets from `vera serve`: node typescript_client.cjs URL TOKEN
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

const [url, token] = process.argv.slice(2);

async function connect(bearer) {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { Authorization: `Bearer ${bearer}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return client;
}

async function main() {
  const client = await connect(token);
  const search = (repos) => client.callTool({ name: "search_code", arguments: { query: "purge", repos } });
  const seen = {
    tools: (await client.listTools()).tools,
    found: await search(["shop", "mailer"]),
    refused: await search(["dep:flask"]),
    wrongToken: await connect("wrong").catch((error) => error.code),
  };
  await client.close();
  console.log(JSON.stringify(seen));
}

main();
