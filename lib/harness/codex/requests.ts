/** Turns Codex's approval requests into what a person is shown, or says what is not understood. */
import {
  asList,
  asObject,
  asText,
  hasExactly,
  isAbsent,
  isObject,
  isTextList,
  type JsonObject,
} from "../../system/json.ts";
import type { RpcId } from "../../system/rpc.ts";
import { shellWords } from "../../system/text.ts";
import { choice, field, marked } from "../details.ts";
import type { NativeChoice, NativeRequest } from "../dialect.ts";

type Reading = Omit<NativeRequest, "turnId" | "details"> & { lines: string[] };
type Reply = (result: JsonObject) => JsonObject;

const COMMON = ["threadId", "turnId", "itemId", "startedAtMs", "reason", "environmentId"];
const COMMAND = [
  "kind",
  "approvalId",
  "command",
  "cwd",
  "commandActions",
  "availableDecisions",
  "proposedExecpolicyAmendment",
];

/** A field that Baton does not know ends the response if a name in it sounds like authority. */
const AUTHORITY =
  /permi|grant|polic|amend|root|network|sandbox|scope|access|allow|writ|persist|rule|escalat|privileg|trust|bypass|env|path|dir|host|sudo|admin/i;

function isEmpty(value: unknown): boolean {
  return isAbsent(value) || value === false ||
    (typeof value === "object" && Object.keys(value).length === 0);
}

function mayGrant(name: string, value: unknown): boolean {
  if (isEmpty(value)) return false;
  return AUTHORITY.test(name) ||
    (typeof value === "object" &&
      Object.entries(value as object).some(([key, item]) => mayGrant(key, item)));
}

function command(params: JsonObject, reply: Reply): Reading | string {
  const [text, cwd] = [asText(params.command), asText(params.cwd)];
  if ((params.kind ?? "command") !== "command") return "a command request of an unknown kind";
  if (!text || !cwd) return "a command request without its command or folder";
  const offered = asList(params.availableDecisions ?? ["accept", "cancel"]);
  const decide = (id: Parameters<typeof choice>[0], decision: unknown): NativeChoice =>
    choice(id, reply({ decision }));
  const prefix = offered
    .map((decision) => asObject(asObject(decision).acceptWithExecpolicyAmendment))
    .find((amendment) => hasExactly(amendment, ["execpolicy_amendment"]))?.execpolicy_amendment;
  const rule = isTextList(prefix) && prefix.length > 0 ? prefix : undefined;
  const accepts = offered.includes("accept");
  return {
    category: "command",
    lines: [
      ...field("Command", text),
      ...field("Folder", cwd),
      ...field("Reason", asText(params.reason)),
      "An approved command may run outside the sandbox.",
      ...(accepts ? ["For this session: this same command is not asked about again."] : []),
      ...field(
        "Saved rule",
        rule &&
          `in every later session, run without asking any command that starts with: ${
            shellWords(rule)
          }`,
      ),
    ],
    // Codex honours `acceptForSession` and `decline` although it lists neither.
    choices: [
      ...(accepts ? [decide("once", "accept"), decide("session", "acceptForSession")] : []),
      ...(rule
        ? [decide("rule", { acceptWithExecpolicyAmendment: { execpolicy_amendment: rule } })]
        : []),
      decide("deny", "decline"),
      decide("cancel", "cancel"),
    ],
  };
}

function changeLines({ path, kind, diff }: JsonObject): string[] | undefined {
  const { type, move_path: target } = asObject(kind);
  if (typeof path !== "string" || typeof diff !== "string") return undefined;
  if (type === "add") return [...field("Add", path), ...marked("+", diff)];
  if (type === "delete") return [...field("Delete", path), ...marked("-", diff)];
  if (type !== "update") return undefined;
  const hunks = diff.replace(/\n$/, "").split("\n").map((line) =>
    /^[-+@ ]/.test(line) ? line : ` ${line}`
  );
  return [...field("Change", path), ...field("Move to", asText(target)), ...hunks];
}

function fileChange(params: JsonObject, reply: Reply, context: RequestContext): Reading | string {
  const changes = asList(context.changes).map((change) => changeLines(asObject(change)));
  if (changes.length === 0 || changes.includes(undefined)) {
    return "a file change whose diff is missing or of an unknown kind";
  }
  const decisions = [
    ["once", "accept"],
    ["session", "acceptForSession"],
    ["deny", "decline"],
    ["cancel", "cancel"],
  ] as const;
  return {
    category: "file-change",
    lines: [
      ...field("Folder", context.cwd),
      ...field("Reason", asText(params.reason)),
      ...changes.flatMap((lines) => lines ?? []),
      "For this session: later changes to these same files are not asked about.",
    ],
    choices: decisions.map(([id, decision]) => choice(id, reply({ decision }))),
  };
}

/** One line for each plain path, or undefined if anything else is asked for. */
function fileGrants({ read, write, entries, ...others }: JsonObject): string[] | undefined {
  const grants: string[] = [];
  for (const entry of asList(entries).map(asObject)) {
    const { type, path, ...more } = asObject(entry.path);
    const plain = hasExactly(entry, ["path", "access"]) && type === "path" && isEmpty(more);
    if (
      !plain || !asText(path)?.startsWith("/") ||
      !["read", "write"].includes(entry.access as string)
    ) return undefined;
    grants.push(`${entry.access} ${path}`);
  }
  // Codex repeats the entries in the older `read` and `write` lists, which must not add any path.
  const repeats = (access: string, paths: unknown): boolean =>
    isAbsent(paths) ||
    (isTextList(paths) && paths.every((path) => grants.includes(`${access} ${path}`)));
  const known = repeats("read", read) && repeats("write", write) &&
    Object.values(others).every(isEmpty);
  return known && Array.isArray(entries ?? []) ? grants : undefined;
}

function permissions(params: JsonObject, reply: Reply): Reading | string {
  const { network, fileSystem, ...others } = asObject(params.permissions);
  const { enabled, ...networkRest } = asObject(network);
  const files = fileGrants(asObject(fileSystem));
  const understood = [network, fileSystem].every((part) => isObject(part ?? {})) &&
    typeof (enabled ?? false) === "boolean" &&
    Object.values({ ...others, ...networkRest }).every(isEmpty);
  if (!files || !understood) return "a permission other than network access or a plain path";
  const grants = enabled ? [...files, "network access"] : files;
  if (grants.length === 0) return "a permission request that names no permission";
  const granted = { network, fileSystem };
  return {
    category: "permissions",
    lines: [
      ...grants.flatMap((grant) => field("Permission", grant)),
      ...field("Folder", asText(params.cwd)),
      ...field("Reason", asText(params.reason)),
      "A grant covers exactly these permissions, for every command, until it ends.",
    ],
    choices: [
      choice("turn", reply({ permissions: granted, scope: "turn" })),
      choice(
        "session",
        reply({ permissions: granted, scope: "session" }),
        "Grant for this native session",
      ),
      choice("deny", reply({ permissions: {}, scope: "turn" })),
    ],
  };
}

interface RequestContext {
  cwd: string;
  turnId: string;
  /** The `changes` of the item that the request is about; a file request has no diff of its own. */
  changes: unknown;
}

interface Kind {
  read(params: JsonObject, reply: Reply, context: RequestContext): Reading | string;
  fields: string[];
  decline: JsonObject;
}

const KINDS = new Map<string, Kind>([
  ["item/commandExecution/requestApproval", {
    read: command,
    fields: COMMAND,
    decline: { decision: "decline" },
  }],
  ["item/fileChange/requestApproval", {
    read: fileChange,
    fields: [],
    decline: { decision: "decline" },
  }],
  ["item/permissions/requestApproval", {
    read: permissions,
    fields: ["cwd", "permissions"],
    decline: { permissions: {}, scope: "turn" },
  }],
]);

/** The answer that grants nothing, for any request. */
export function declineOf(id: RpcId, method: string): JsonObject {
  const result = KINDS.get(method)?.decline;
  return result
    ? { id, result }
    : { id, error: { code: -32601, message: "Nobody is there to answer." } };
}

export function readRequest(
  id: RpcId,
  method: string,
  params: JsonObject,
  context: RequestContext,
): NativeRequest | string {
  const kind = KINDS.get(method);
  if (!kind) return `the request ${method.slice(0, 80)}`;
  if ((params.environmentId ?? "local") !== "local") {
    return "a request for an environment that is not local";
  }
  const extra = Object.entries(params).filter(([name]) =>
    !COMMON.includes(name) && !kind.fields.includes(name)
  );
  const widening = extra.find(([name, value]) => mayGrant(name, value));
  if (widening) return `a request with the field ${widening[0].slice(0, 80)}`;
  const reading = kind.read(params, (result) => ({ id, result }), context);
  if (typeof reading === "string") return reading;
  const shown = extra.filter(([, value]) => !isEmpty(value))
    .flatMap(([name, value]) => field("Also sent", `${name} = ${JSON.stringify(value)}`));
  const { category, choices, lines } = reading;
  return { turnId: context.turnId, category, choices, details: [...lines, ...shown].join("\n") };
}
