/** What the hcom tests share. */
import { DatabaseSync } from "node:sqlite";
import type { Lab } from "../lab/lab.ts";
import { eventually } from "../lab/wait.ts";

/** A quick stand-in for Claude: it saves a session, reports it, and waits. */
export function fakeClaude(lab: Lab) {
  lab.program(
    "claude",
    `
for arg; do
  case $arg in
    --resume=*) id=\${arg#*=} ;;
    --fork-session) id= ;;
    --plugin-dir=*) plugin=\${arg#*=} ;;
  esac
done
: "\${id:=$HCOM_PROCESS_ID}"
file=$HOME/.claude/projects/app/$id.jsonl
mkdir -p "\${file%/*}"
[ -n "$NO_FILE" ] || printf '{"type":"permission-mode","permissionMode":"default"}\\n{"type":"assistant","uuid":"a","cwd":"%s","message":{"model":"m"}}\\n' "$PWD" >>"$file"
echo "$HCOM_INSTANCE_NAME $HCOM_PRINCIPAL_ID $HCOM_PROCESS_ID $id $*" >>"$LAB_ROOT/starts"
printf '{"session":{"id":"%s","location":"%s"},"activity":{"state":"idle"}}' "$id" "$file" >"$plugin/../reports/latest.json"
exec sleep 600`,
  );
}

/** Every start of the stand-in, as it saw itself. */
export function starts(lab: Lab) {
  return (lab.read(`${lab.root}/starts`)?.trim().split("\n") ?? []).map((line) => {
    const [name, principal, process_id, session_id, ...args] = line.split(" ");
    return { name, principal, process_id, session_id, args: args.join(" ") };
  });
}

export async function agent(lab: Lab, name: string) {
  const { code, json } = await lab.run(["hcom", "list", name, "--json"]);
  return code === 0 ? json : undefined;
}
export const events = async (lab: Lab, ...filter: string[]) =>
  (await lab.ok(["hcom", "events", "--last", "999", ...filter])).events;

export function running(lab: Lab, name: string, also = (_) => true) {
  return eventually(`${name} to run`, async () => {
    const found = await agent(lab, name);
    return found?.status === "active" && found.session_id && also(found) && found;
  });
}

/** Starts an hcom command in the background, and returns the agent once it runs. */
export async function up(lab: Lab, name: string, args: string[], options = {}) {
  const hcom = lab.spawn(["hcom", ...args], options);
  const found = await eventually(() => `${name}: ${hcom.stderr}`, async () => {
    const now = await agent(lab, name);
    return now?.status === "active" && now.session_id && now;
  });
  return { ...found, hcom };
}

export function sql(lab: Lab, statement: string, ...values) {
  const db = new DatabaseSync(`${lab.state}/baton.db`);
  try {
    db.exec("PRAGMA busy_timeout = 10000");
    return db.prepare(statement).all(...values).map((row) => ({ ...row }));
  } finally {
    db.close();
  }
}

/** A seeded source of whole numbers below a limit. */
export function seeded(seed: number) {
  return (limit: number) => (seed = seed * 48_271 % 2_147_483_647) % limit;
}
