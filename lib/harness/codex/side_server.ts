/** Starts an app-server beside a UI. It shares the UI's home, and loads none of its threads. */
import { which } from "../../system/executable.ts";
import { withoutMarks } from "../../system/owned.ts";
import { overStdio, RpcClient } from "../../system/rpc_client.ts";
import type { Place } from "../session.ts";
import { initialize } from "./client.ts";
import { nativeBinary } from "./launcher.ts";

export function installedBinary({ env, cwd }: Place): string {
  return nativeBinary(which("codex", env, cwd) ?? "codex").program;
}

/**
 * The server gets none of the variables that mark an agent's processes, because it must still
 * answer while the agent is being stopped.
 */
export async function sideServer(
  place: Place,
  program: string = installedBinary(place),
): Promise<RpcClient> {
  const { cwd, env } = place;
  const client = new RpcClient(
    overStdio({ program, args: ["app-server"], cwd, env: withoutMarks(env) }),
  );
  return await initialize(client);
}
