/** MCP's own client, as the other side of the team's tools. */
export { Client } from "npm:@modelcontextprotocol/client@2.6.0";
export { StdioClientTransport } from "npm:@modelcontextprotocol/client@2.6.0/stdio";
