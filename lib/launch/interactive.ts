/** `hcn interactive`: a strict resume in this terminal, with evidence on a control pipe. */
import { isKnownName, namesWith, supports } from "../harness/registry.ts";
import { assertUnmoved } from "../settings/destination.ts";
import { assertFolder, findSession, requestedFolder } from "../settings/read.ts";
import { assertClosed } from "../settings/writer.ts";
import type { Env } from "../system/environment.ts";
import { isFolderName } from "../system/files.ts";
import { isSessionId } from "../system/ids.ts";
import { tell } from "../system/output.ts";
import { listed, survivorsOf } from "../system/owned.ts";
import { platform } from "../system/process.ts";
import { Refusal, refuse } from "../system/refusal.ts";
import { redirected, writeLine } from "./descriptor.ts";
import { Foreground } from "./foreground.ts";
import { checkStartupPrompt, type Launch, prepareLaunch } from "./prepare.ts";
import { controlLine, type ControlRecord, type LaunchReason } from "./records.ts";

export interface ControlAddress {
  descriptor: number;
  launchId: string;
}

export interface ResumeRequest {
  harness: string;
  interface: string;
  sessionId: string;
  cwd: string;
  env: Env;
  prompt?: string;
  acceptEndpoint: boolean;
}

/** Translates Baton's refusals into the few reasons that a control record can carry. */
const REASONS: Record<string, LaunchReason> = {
  usage: "invalid-request",
  "invalid-env": "invalid-request",
  "session-unavailable": "resume-unavailable",
  "settings-unavailable": "resume-unavailable",
  "endpoint-changed": "resume-unavailable",
  "session-in-use": "resume-unavailable",
  "source-changed": "resume-unavailable",
  "source-too-large": "resume-unavailable",
};

async function preflight(
  { harness, interface: name, sessionId, cwd, env, prompt, acceptEndpoint }: ResumeRequest,
): Promise<Launch> {
  if (!isKnownName(harness)) {
    throw refuse("invalid-request", `Name a harness: ${namesWith("tui").join(", ")}.`);
  }
  if (!isSessionId(sessionId)) {
    throw refuse("invalid-request", "--resume takes a session id; `hcn sessions` lists them.");
  }
  if (!isFolderName(cwd)) {
    throw refuse("invalid-request", "--cwd takes the absolute path of the session's folder.");
  }
  if (prompt !== undefined) checkStartupPrompt(prompt);
  if (!supports(harness, "tui") || name !== `${harness}-cli`) {
    const pairs = namesWith("tui").map((known) => `${known} with ${known}-cli`);
    throw refuse(
      "unsupported-interface",
      `The supported pairs of harness and --interface are ${pairs.join(", ")}.`,
    );
  }
  const place = { env, cwd: requestedFolder(cwd) };
  const saved = await findSession(harness, sessionId, { ...place, everywhere: true }, {
    limits: true,
  });
  assertFolder(saved, place.cwd);
  if (!acceptEndpoint) await assertUnmoved({ harness, saved, place }, Deno.env.toObject());
  await assertClosed(harness, saved.id, place);
  if (saved.doubt) tell(`hcn: ${saved.doubt}`);
  return prepareLaunch(harness, { place, saved, options: [], prompt });
}

/**
 * Returns the agent's exit code. A thrown {@link Refusal} has been recorded as `refused`; any other
 * error leaves the launch uncertain. `read` may refuse too.
 */
export async function resumeInteractively(
  { descriptor, launchId }: ControlAddress,
  read: () => ResumeRequest,
): Promise<number> {
  const record = (entry: ControlRecord): Promise<boolean> =>
    writeLine(descriptor, controlLine(launchId, entry));
  using foreground = new Foreground();
  try {
    const request = read();
    const { invocation } = await preflight(request);
    if (!await record({ kind: "ready" })) {
      throw new Error(`descriptor ${descriptor} cannot be written, so nothing was started`);
    }
    const { sessionId, cwd } = request;
    // From here on a failed write to the control pipe is ignored, so that the person's session goes
    // on.
    const { code, remains } = await foreground.run(
      redirected(invocation, descriptor),
      invocation.program,
      (seen) => {
        const owner = { ...seen, startedAt: platform.exactStart(seen) };
        return record({ kind: "started", sessionId, cwd, interface: request.interface, owner });
      },
    );
    const cleanupComplete = remains !== undefined && survivorsOf(remains).length === 0;
    if (remains?.shared.length) {
      const left = listed(remains.shared);
      tell(`hcn: these came from the agent but serve others, and were left: ${left}.`);
    }
    await record({ kind: "closed", exitCode: code, cleanupComplete });
    return code ?? 1;
  } catch (error) {
    if (error instanceof Refusal) {
      await record({
        kind: "refused",
        evidence: "spawn-not-attempted",
        reason: REASONS[error.reason] ?? error.reason,
      });
    }
    throw error;
  }
}
