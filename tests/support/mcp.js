// The official MCP client, connected to `tabcouncil mcp`.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { BINARY } from './home.js';

/** Closes with the test `t`. `call` adds the result's whole `text`, and the `run` number that it names. */
export async function connectMcp(t, home, { flags = [], cwd = home.dir, mode = 'legacy' } = {}) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  t.after(() => client.close());
  await client.connect(new StdioClientTransport({ command: BINARY, args: ['mcp', ...flags], env: home.env, cwd }));
  const call = async (name, args = {}, options = {}) => {
    const result = await client.callTool({ name, arguments: args }, { timeout: 300_000, ...options });
    const text = result.content.map((block) => block.text).join('\n');
    return { ...result, text, run: Number(text.match(/^Run (\d+): /m)?.[1]) };
  };
  return { client, call };
}
