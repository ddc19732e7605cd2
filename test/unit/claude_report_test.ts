import assert from "node:assert/strict";
import { ControlDialect } from "../../lib/harness/claude/control.ts";
import { resumeFlags } from "../../lib/harness/claude/flags.ts";
import { withReport } from "../../lib/harness/claude/reported.ts";

const saved = { id: "s", location: import.meta.filename, permissionMode: "default" };

Deno.test("no rule of a Claude session is dropped on a resume, and one that asks denies", () => {
  const rules = ["allow", "ask", "deny"].map((behavior) => ({
    behavior,
    rule: `Bash(${behavior})`,
  }));
  assert.deepEqual(
    resumeFlags(withReport(saved, { at: Date.now(), rules }), []).filter((flag) =>
      flag.includes("Tools=")
    ),
    ["--allowedTools=Bash(allow)", "--disallowedTools=Bash(ask)", "--disallowedTools=Bash(deny)"],
  );
});

Deno.test("Claude must confirm the effort, also when the model is an alias", () => {
  const sendsPrompt = (effort) => {
    const dialect = new ControlDialect(
      { ...saved, model: "sonnet", effort: "high" },
    );
    const answer = (request_id, response) =>
      dialect.read({
        type: "control_response",
        response: { request_id, subtype: "success", response },
      });
    answer("initialize", { current_permission_mode: "default" });
    const moves = answer("get_settings", { applied: { model: "claude-sonnet-5-6", effort } });
    return moves.some(({ type }) => type === "ready");
  };
  assert.deepEqual(["high", "low"].map(sendsPrompt), [true, false]);
});
