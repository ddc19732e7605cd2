/** `deno task check:codex [VERSION]`: tries a Codex release before it is added to the supported set. */
const [version] = Deno.args;
const { code } = await new Deno.Command(Deno.execPath(), {
  args: ["task", "test", "test/reset/codex_protocol_test.ts", "test/hcn/approvals_test.ts"],
  env: version ? { LAB_CODEX_VERSION: version } : {},
}).spawn().status;
if (code === 0 && version) {
  console.log("It passes. Add it to SUPPORTED_CODEX_VERSIONS in lib/harness/codex/server.ts.");
}
Deno.exit(code);
