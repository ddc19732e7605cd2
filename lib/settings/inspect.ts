/** The strict read: every line of a session is checked, and the result gets a fingerprint. */
import type { SessionFiles } from "../harness/file_store.ts";
import { partOf, supports, titlesWith } from "../harness/registry.ts";
import {
  badSettings,
  type Permissions,
  type SavedSession,
  type SettingsReason,
} from "../harness/saved.ts";
import { sha256 } from "../system/digest.ts";
import type { Env } from "../system/environment.ts";
import { isFolderName } from "../system/files.ts";
import { isUuid, storedId } from "../system/ids.ts";
import { parseObject } from "../system/json.ts";
import { isBlank, LineSplitter } from "../system/lines.ts";
import { Refusal, refuse } from "../system/refusal.ts";
import { NARROW, type ReadLimits, SourceFile, WIDE } from "../system/source_file.ts";
import { encode } from "../system/text.ts";
import { assertFolder, explain, requestedFolder } from "./read.ts";

/** Names one saved session. */
export interface SessionAddress {
  /** One of those that `hcn inspect --help` names. */
  harness: string;
  /** The session's UUID. */
  sessionId: string;
  /** The absolute path of the session's folder. */
  cwd: string;
  /** The variables that locate the store; the process's own by default. */
  env?: Env;
}

/** A session's saved settings, or why they are unavailable. `hcn inspect` prints this. */
export type NativeSettings =
  | {
    v: 1;
    status: "available";
    harness: string;
    source: string;
    continuation: "native-approvals" | "resume";
    sessionId: string;
    cwd: string;
    model: string;
    effort: string | null;
    provider: string;
    fingerprint: string;
    permissions?: Permissions;
  }
  | { v: 1; status: "unavailable"; harness: string; reason: SettingsReason; detail: string };

type Strict = NonNullable<SessionFiles["strict"]>;

export interface Inspection {
  saved: SavedSession & { model: string; provider: string };
  fingerprint: string;
  format: Strict;
}

function limitsOf({ HCN_READ_LIMITS: chosen = "" }: Env): ReadLimits {
  if (chosen === "") return NARROW;
  if (chosen.toLowerCase() === "wide") return WIDE;
  throw refuse(
    "invalid-request",
    "HCN_READ_LIMITS has one value, `wide`. Set it to that, or unset it.",
  );
}

async function scan(
  source: SourceFile,
  id: string,
  format: Strict,
): Promise<SavedSession | undefined> {
  const fold = format.fold(source.path, id);
  const splitter = new LineSplitter(source.limits.line);
  let number = 0;
  for await (const block of source.blocks()) {
    for (const line of splitter.pushAsText(block)) {
      number++;
      const record = parseObject(line);
      // A header with no type may be of an old format, which only its harness's reader can name.
      if (record && (typeof record.type === "string" || number === 1)) fold.add(record);
      else if (!isBlank(typeof line === "string" ? encode(line) : line)) {
        throw refuse(
          record ? "settings-unavailable" : format.malformed,
          `Line ${number} of ${source.path} is not a JSON record in UTF-8. Remove that line, or ` +
            "resume with `hcn interactive` or `hcom`, which pass over it.",
        );
      }
    }
  }
  source.assertUnchanged();
  if (!isBlank(splitter.rest())) {
    throw refuse(
      "source-incomplete",
      `Line ${number + 1} of ${source.path} has no end: it is being written, or a crash tore it. ` +
        "Try again once its agent is idle.",
    );
  }
  return fold.result();
}

/** Throws a refusal whose reason is a {@link SettingsReason}. */
export async function inspect(
  { harness, sessionId, cwd, env = Deno.env.toObject() }: SessionAddress,
): Promise<Inspection> {
  const store = supports(harness, "inspect")
    ? (await partOf(harness, "sessions")).files
    : undefined;
  const format = store?.strict;
  if (!store || !format) {
    throw refuse(
      "unsupported-harness",
      `Native settings are read for ${
        titlesWith("inspect")
      }. \`hcn sessions\` shows those of the others.`,
    );
  }
  if (!isUuid(sessionId)) {
    throw refuse(
      "invalid-request",
      "--resume takes a session's UUID; `hcn sessions` lists them.",
    );
  }
  if (!isFolderName(cwd)) {
    throw refuse("invalid-request", "--cwd takes the absolute path of the session's folder.");
  }
  const [id, real, limits] = [storedId(sessionId), requestedFolder(cwd), limitsOf(env)];
  let what = `The ${harness} session store`;
  try {
    what = store.locate(id, { env, cwd: real }, limits.entries);
    using source = new SourceFile(what, limits);
    const saved = await scan(source, id, format) ??
      await store.latest(source, id, { effort: true });
    const { model, provider } = saved;
    if (model === null) throw badSettings(what, "no model is recorded");
    if (provider === null) {
      throw badSettings(what, "the format is too old to name the model's provider");
    }
    assertFolder(saved, real);
    const { dev, ino, birthtime } = source.info;
    const fingerprint = await sha256(
      JSON.stringify([format.source, id, real, dev, ino, birthtime, await source.digests()]),
    );
    return { saved: { ...saved, model, provider }, fingerprint, format };
  } catch (error) {
    throw explain(error, what, limits);
  }
}

export function unavailableSettings(
  harness: string,
  { reason, message }: Refusal<SettingsReason>,
): NativeSettings {
  return { v: 1, status: "unavailable", harness, reason, detail: message };
}

/**
 * Reads the settings that a session last ran with. It starts no process and returns
 * no conversation text.
 *
 * ```ts
 * import { inspectSession, listSessions } from "@baton/baton";
 *
 * const [{ harness, id }] = await listSessions();
 * const settings = await inspectSession({ harness, sessionId: id, cwd: Deno.cwd() });
 * console.log(settings.status === "available" ? settings.model : settings.detail);
 * ```
 */
export async function inspectSession(address: SessionAddress): Promise<NativeSettings> {
  const { harness, sessionId, cwd } = address;
  try {
    const { saved: { model, effort, provider, permissions }, fingerprint, format } = await inspect(
      address,
    );
    const { source, continuation } = format;
    const settings = { sessionId, cwd, model, effort, provider, fingerprint };
    return {
      v: 1,
      status: "available",
      harness,
      source,
      continuation,
      ...settings,
      ...(permissions && { permissions }),
    };
  } catch (error) {
    if (error instanceof Refusal) return unavailableSettings(harness, error);
    throw error;
  }
}
