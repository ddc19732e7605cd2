/** ACP's own SDK, as the other side of the dialect, and its schema of version 1. */
export { agent, RequestError } from "npm:@agentclientprotocol/sdk@2.14.0";
export { default as SCHEMA } from "npm:@agentclientprotocol/sdk@2.14.0/schema/v1/schema.json" with { type: "json" };
