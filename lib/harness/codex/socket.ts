/**
 * Reaches the app-server that already holds a thread. Nothing here starts, restarts or upgrades
 * one.
 */
import { ifPresent } from "../../system/files.ts";
import { asText, parseObject, sameJson } from "../../system/json.ts";
import { platform } from "../../system/process.ts";
import { messageOf, refuse } from "../../system/refusal.ts";
import { overSocket, RpcClient } from "../../system/rpc_client.ts";
import { optionValue } from "../options.ts";
import type { ServerAddress } from "../server.ts";
import type { Place } from "../session.ts";
import { askHarness } from "../short_command.ts";
import { initialize } from "./client.ts";

function fileOf(socket: string): ServerAddress["file"] | undefined {
  const info = ifPresent(() => Deno.statSync(socket));
  return info?.isSocket
    ? { ino: info.ino, modified: info.mtime?.getTime(), owner: info.uid }
    : undefined;
}

/** The socket that a Codex UI was told to use, if it was started with one. */
function remoteSocket(pid: number): string | undefined {
  return optionValue(platform.arguments(pid), "--remote")?.match(/^unix:\/\/(\/.+)/s)?.[1];
}

async function daemonSocket(pid: number, { env, cwd }: Place): Promise<string | undefined> {
  const printed = await askHarness(
    platform.executable(pid),
    ["app-server", "daemon", "version"],
    env,
    cwd,
  );
  const { status, socketPath } = parseObject(printed ?? "") ?? {};
  if (status !== "running") return undefined;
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
  if (socket !== undefined && file && file.owner === user) return { socket, file };
  throw refuse(
    "daemon_unavailable",
    "No Codex server of yours holds this thread. Run Codex on its daemon, or launch it with `hcom codex`.",
  );
}

export async function connect(
  { socket, file }: ServerAddress,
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
    return await initialize(client);
  } catch (error) {
    throw refuse(
      "daemon_unavailable",
      `The Codex server does not answer: ${messageOf(error)}. Try again.`,
    );
  }
}
