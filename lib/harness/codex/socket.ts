/** Reaches the app-server that already holds a thread. Nothing here starts, restarts or upgrades one. */
import { ifPresent } from "../../system/files.ts";
import { asText, parseObject, sameJson } from "../../system/json.ts";
import { commandLine, executableOf } from "../../system/process.ts";
import { messageOf, Refusal, refuse } from "../../system/refusal.ts";
import { overSocket, RpcClient } from "../../system/rpc_client.ts";
import { optionValue } from "../options.ts";
import type { ServerAddress } from "../server.ts";
import type { Place } from "../session.ts";
import { askHarness } from "../version.ts";
import { INITIALIZE, INITIALIZED } from "./handshake.ts";

/** Add a release only after `deno task check:codex` has passed for it. */
export const SUPPORTED_CODEX_VERSIONS: readonly string[] = ["0.177.4"];

function assertSupported(version: unknown, supported: readonly string[]): void {
  if (supported.includes(version as string)) return;
  const named = asText(version)?.match(/^[\w.+-]{1,40}$/)?.[0] ?? "VERSION";
  throw refuse(
    "unsupported_goal_protocol",
    `Goal transfer is checked for Codex ${supported.join(", ")}, not for this server. Run ` +
      `\`deno task check:codex ${named}\` in Baton's source, and add the version if it passes.`,
  );
}

function fileOf(socket: string): ServerAddress["file"] | undefined {
  const info = ifPresent(() => Deno.statSync(socket));
  return info?.isSocket
    ? { ino: info.ino, modified: info.mtime?.getTime(), owner: info.uid }
    : undefined;
}

/** The socket that a Codex UI was told to use, if it was started with one. */
function remoteSocket(pid: number): string | undefined {
  return optionValue(commandLine(pid), "--remote")?.match(/^unix:\/\/(\/.+)/s)?.[1];
}

async function daemonSocket(pid: number, { env, cwd }: Place): Promise<string | undefined> {
  const printed = await askHarness(
    executableOf(pid),
    ["app-server", "daemon", "version"],
    env,
    cwd,
  );
  const { status, socketPath, appServerVersion } = parseObject(printed ?? "") ?? {};
  if (status !== "running") return undefined;
  assertSupported(appServerVersion, SUPPORTED_CODEX_VERSIONS);
  return asText(socketPath)?.match(/^\/.*/s)?.[0];
}

/** The server behind the Codex UI with this pid. Its socket must belong to `user`. */
export async function discover(
  pid: number,
  place: Place,
  user: number | null,
): Promise<ServerAddress> {
  const socket = remoteSocket(pid) ?? await daemonSocket(pid, place);
  const file = socket === undefined ? undefined : fileOf(socket);
  if (socket !== undefined && file?.owner === user && file) return { socket, file };
  throw refuse(
    "daemon_unavailable",
    "No Codex server of yours holds this thread. Run Codex on its daemon, or launch it with `hcom codex`.",
  );
}

export async function connect(
  { socket, file }: ServerAddress,
  supported: readonly string[] = SUPPORTED_CODEX_VERSIONS,
): Promise<RpcClient> {
  const now = fileOf(socket);
  if (!now) {
    throw refuse(
      "daemon_unavailable",
      `The Codex server at ${socket} is gone. Quit that Codex, then run \`foreman reset-abandon\`.`,
    );
  }
  if (!sameJson(now, file)) {
    throw refuse(
      "daemon_socket_changed",
      `The Codex server at ${socket} was restarted. Quit that Codex, then run \`foreman reset-abandon\`.`,
    );
  }
  const client = new RpcClient(overSocket(Deno.realPathSync(socket)));
  try {
    const { userAgent } = await client.call("initialize", INITIALIZE);
    // The name before the slash is an earlier client's.
    assertSupported(asText(userAgent)?.match(/^[^/]*\/(\S+)/)?.[1], supported);
    client.notify(INITIALIZED);
    return client;
  } catch (error) {
    await client[Symbol.asyncDispose]();
    throw error instanceof Refusal ? error : refuse(
      "daemon_unavailable",
      `The Codex server does not answer: ${messageOf(error)}. Try again.`,
    );
  }
}
