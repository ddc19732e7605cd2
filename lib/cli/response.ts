/** Shows one response: as NDJSON, or with the answer on stdout and the rest on stderr. */
import type { SessionEvent } from "../harness/events.ts";
import { printJson, stream, tell } from "../system/output.ts";
import { messageOf } from "../system/refusal.ts";
import { onSignals, STOP_SIGNALS } from "../system/signals.ts";
import { visible, visibleLine } from "../system/text.ts";
import type { Connection } from "../turn/connection.ts";
import { failure } from "../turn/failure.ts";

type Renderer = (event: SessionEvent) => Promise<void> | void;

export const asJson: Renderer = (event) => stream(JSON.stringify(event) + "\n");

/** The line that tells a person about an event, if it deserves one. */
function progress(event: SessionEvent): string | undefined {
  switch (event.kind) {
    case "identity":
      return `session ${event.sessionId}`;
    case "tool": {
      const input = typeof event.input === "string"
        ? event.input
        : JSON.stringify(event.input ?? "");
      return `${event.name}: ${
        visibleLine(input.length > 200 ? `${input.slice(0, 200)}…` : input)
      }`;
    }
    case "tool-result":
      return event.isError ? `${event.name ?? "the tool"} failed or was declined` : undefined;
    case "question":
      return [
        event.question,
        ...event.options.map((option, at) =>
          `  ${at + 1}. ${option}${option === event.recommended ? " (recommended)" : ""}`
        ),
      ].join("\n");
    case "compaction":
      return `compaction ${event.state}`;
    case "warning":
      return `warning: ${event.message}`;
    case "error":
      return event.denial === undefined ? undefined : event.message;
    case "failure":
      return `failed (${event.class}): ${event.message}` +
        (event.nativeApproval ? ` [prompt ${event.nativeApproval.prompt}]` : "");
    default:
      return undefined;
  }
}

export function asProse(): Renderer {
  let midLine = false;
  return async (event) => {
    if (event.kind === "token") {
      midLine = true;
      return stream(visible(event.text));
    }
    const note = progress(event);
    // A message repeats the tokens before it, so if those were printed it only ends their line.
    if (event.kind === "message" && !midLine) await stream(`${visible(event.text)}\n`);
    else if (midLine && (event.kind === "message" || event.kind === "done")) {
      await stream("\n");
      midLine = false;
    }
    if (note) tell(`· ${note}`);
  };
}

/**
 * Prints the closing events after a fault in Baton itself, when nothing is known about the prompt.
 */
export function reportCrash(error: unknown, withEvidence: boolean): void {
  const nativeApproval = {
    phase: "running",
    process: "unknown",
    prompt: "submission-unknown",
    reason: "native-protocol-failed",
  } as const;
  const crash = failure("internal", messageOf(error), withEvidence ? { nativeApproval } : {});
  printJson({ kind: "failure", ...crash });
  printJson({ kind: "done", exitCode: null, cause: "crash", failure: crash });
}

/**
 * Renders a turn or a session to its end, and returns the exit code. A signal or a closed stdout
 * stops it.
 */
export async function follow<Event extends SessionEvent>(
  start: () => Pick<Connection, "abort"> & { events: AsyncIterable<Event> },
  render: (event: Event) => ReturnType<Renderer>,
): Promise<number> {
  using _signals = onSignals(
    STOP_SIGNALS,
    (name) => turn.abort({ reason: "stopped", message: `${name} stopped the response.` }),
  );
  const turn = start();
  let clean = false;
  // An error in `render` cancels the stream, which waits until the child has gone.
  for await (const event of turn.events) {
    await render(event);
    clean = "cause" in event && (event.cause === "clean" || event.cause === "awaiting-input");
  }
  return clean ? 0 : 1;
}
