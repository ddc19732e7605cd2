/** `deno task fixtures`: records `fixtures/` afresh from the pinned harnesses. */
import { PROJECT } from "./harnesses.ts";
import { Lab } from "./lab.ts";
import { addFile } from "./model.ts";
import {
  appServer,
  claudeSession,
  codexSession,
  piSession,
  READY,
  sessionFile,
} from "./sessions.ts";

await using lab = new Lab();

/** Keys under which the vendors keep their prompts and tool descriptions. */
const VENDOR =
  /instructions|^(sections|toolsAdded|attachment|state|shape|blob|message_blob|tools|rendered|params)$/i;

/** Keeps the records' shapes. Any long text, and everything under a vendor's key, goes. */
function scrub(record, vendorKeys = true) {
  return JSON.stringify(record, (key, value) => {
    const isProse = typeof value === "string" && value.length > 160 && !value.startsWith("/");
    return isProse || (vendorKeys && value !== null && VENDOR.test(key)) ? "[removed]" : value;
  });
}

function save(name: string, text: string) {
  lab.write(
    `${PROJECT}/fixtures/${name}`,
    text.replaceAll(lab.root, "/home/user").trimEnd() + "\n",
  );
  console.log(`fixtures/${name}`);
}

async function saveSession(name: string, id: string) {
  const records = lab.read(await sessionFile(lab, id))!.trim().split("\n").map((line) =>
    JSON.parse(line)
  );
  save(
    name,
    records.filter(({ type }) => !/^api-request-(shape|blob)/.test(type)).map((record) =>
      scrub(record)
    ).join("\n"),
  );
}

const readOnly = await codexSession(lab);
await saveSession("codex/read-only.jsonl", readOnly);
await saveSession("codex/default.jsonl", await codexSession(lab, []));
await saveSession(
  "codex/workspace-write.jsonl",
  await codexSession(lab, ["-s", "workspace-write"]),
);
await saveSession("codex/full-access.jsonl", await codexSession(lab, ["-s", "danger-full-access"]));
await saveSession("pi/session.jsonl", await piSession(lab));
await saveSession("claude/session.jsonl", await claudeSession(lab));

const { call, server, close } = await appServer(lab);
await call("thread/resume", { threadId: readOnly, excludeTurns: true });
const text = lab.model.prompt(
  { shell: "mkdir d", escalate: true, rule: ["mkdir"] },
  addFile("new.txt"),
  {
    tool: "request_permissions",
    input: {
      reason: "To build",
      permissions: { file_system: { write: [lab.cwd] }, network: { enabled: true } },
    },
  },
);
await call("turn/start", { threadId: readOnly, input: [{ type: "text", text }] });
const requests = [];
for (
  const result of [{ decision: "decline" }, { decision: "decline" }, {
    permissions: {},
    scope: "turn",
  }]
) {
  requests.push(
    await server.events.find((message) => message.method && "id" in message, requests.length + 1),
  );
  server.send({ id: requests.at(-1).id, result });
}
await close();
save("codex/approval-requests.jsonl", requests.map((request) => scrub(request, false)).join("\n"));

for (const harness of ["claude", "codex", "grok"]) {
  const pane = await lab.pane(80);
  // Only the rows around the input box: the rest is the vendor's own text.
  const box = async () => {
    const rows = (await pane.screen("-e")).trimEnd().split("\n");
    const at = rows.findLastIndex((row) => /[❯›]/.test(row));
    return rows.slice(at - 1, at + 2).join("\n");
  };
  await pane.start(harness);
  await pane.shows(READY[harness]);
  await pane.submit(lab.model.prompt({ say: "recorded" }));
  await pane.shows(harness === "grok" ? "accept suggestion" : "recorded");
  save(`${harness}/box-empty.txt`, await box());
  await pane.paste("a draft");
  await pane.shows("a draft");
  save(`${harness}/box-draft.txt`, await box());
}
