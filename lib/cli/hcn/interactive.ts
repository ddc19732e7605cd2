/** `hcn interactive`: resumes a session in its terminal UI, and reports on a control pipe. */
import { isControlPipe } from "../../launch/descriptor.ts";
import {
  type ControlAddress,
  resumeInteractively,
  type ResumeRequest,
} from "../../launch/interactive.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { parseAssignments, withChanges } from "../../system/environment.ts";
import { isUuidV4 } from "../../system/ids.ts";
import { tell } from "../../system/output.ts";
import { messageOf, Refusal } from "../../system/refusal.ts";

/**
 * Reads where the control records go. It throws plain errors, because without that address a
 * refusal cannot be recorded.
 */
function addressOf(args: Args): ControlAddress {
  const [ids, descriptors] = [args.all("launch-id"), args.all("control-fd")];
  if (ids.length !== 1 || !isUuidV4(ids[0])) {
    throw new Error("pass --launch-id once, with a UUID v4");
  }
  const descriptor = descriptors.length === 1 && /^\d{1,10}$/.test(descriptors[0])
    ? Number(descriptors[0])
    : 0;
  if (descriptor < 3) throw new Error("pass --control-fd once, with a number from 3 up");
  if (!isControlPipe(descriptor)) {
    throw new Error(`descriptor ${descriptor} is not an inherited FIFO or socket`);
  }
  return { descriptor, launchId: ids[0] };
}

function requestOf(args: Args): ResumeRequest {
  if (args.rest) throw new UsageError("A strict resume takes no native arguments.");
  const [harness] = args.expect(1);
  const repeated = args.given.find((name) => name !== "env" && args.all(name).length > 1);
  if (repeated) throw new UsageError(`--${repeated} is given more than once.`);
  return {
    harness,
    interface: args.need("interface"),
    sessionId: args.need("resume"),
    cwd: args.need("cwd"),
    env: withChanges(Deno.env.toObject(), parseAssignments(args.all("env"))),
    prompt: args.get("startup-prompt"),
    acceptEndpoint: args.has("accept-endpoint"),
  };
}

export async function interactive(args: Args): Promise<number> {
  try {
    return await resumeInteractively(addressOf(args), () => requestOf(args));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    tell(`hcn: ${messageOf(error)}.`);
    return 1;
  }
}
