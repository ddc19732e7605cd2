/** Runs a harness for one count of its context, and ends it. */
import type { ContextCount, Counter } from "../../harness/context.ts";
import type { ErrorReport } from "../../harness/dialect.ts";
import type { Harness } from "../../harness/harness.ts";
import { DAEMONS, titlesWith } from "../../harness/registry.ts";
import { Child } from "../../system/child.ts";
import { newId } from "../../system/ids.ts";
import { parseObject } from "../../system/json.ts";
import { LineTooLong, MAX_OUTPUT_LINE, readLines } from "../../system/lines.ts";
import { messageOf } from "../../system/refusal.ts";
import { isOlder } from "../../system/release.ts";
import type { Plan } from "../../turn/connection.ts";
import { classify } from "../../turn/failure.ts";
import type { Runtime } from "./runtime.ts";

type Obstacle =
  | "unsupported-adapter"
  | "unverified-adapter"
  | "auth"
  | "limit"
  | "native-exit"
  | "transport"
  | "transport-limit"
  | "protocol"
  | "timeout"
  | "cancelled"
  | "cleanup";

type Accounting =
  | ({ status: "available"; method: "native-context-estimate" } & ContextCount)
  | { status: "unavailable"; reason: Obstacle; detail: string };

const SEE_WHY = "`hcn run` with the same flags shows why.";

function unavailable(reason: Obstacle, detail: string): Accounting {
  return { status: "unavailable", reason, detail };
}

/** The harness's error may quote the prompt, so it selects the reason but is never shown. */
function refused(error: ErrorReport): Accounting {
  const { class: kind, code } = classify(error);
  const detail = `The harness gave no count. ${SEE_WHY}`;
  if (kind === "auth" || kind === "transport") return unavailable(kind, detail);
  return unavailable(code ? "limit" : "protocol", detail);
}

async function converse(child: Child, counter: Counter): Promise<Accounting> {
  child.write(JSON.stringify(counter.first) + "\n");
  try {
    for await (const line of readLines(child.output("stdout"), MAX_OUTPUT_LINE)) {
      const step = counter.read(parseObject(line) ?? {});
      if (!step) continue;
      if ("error" in step) return refused(step.error);
      if ("count" in step) {
        return { status: "available", method: "native-context-estimate", ...step.count };
      }
      child.write(JSON.stringify(step.send) + "\n");
    }
  } catch (error) {
    if (!(error instanceof LineTooLong)) throw error;
    return unavailable("transport-limit", `In the harness's output, ${error.message}.`);
  }
  return unavailable("native-exit", `The harness ended before it gave a count. ${SEE_WHY}`);
}

/**
 * Waits for the count, the time limit or the cancellation, and stops the child before it returns.
 */
async function supervise(
  child: Child,
  counter: Counter,
  seconds: number,
  cancel: AbortSignal,
): Promise<Accounting> {
  const { promise, resolve, reject } = Promise.withResolvers<Accounting>();
  const late = unavailable("timeout", `There was no count after ${seconds} s. Raise --timeout.`);
  const timer = seconds > 0 ? setTimeout(() => resolve(late), seconds * 1000) : undefined;
  const stopped = (): void => resolve(unavailable("cancelled", "A signal stopped the count."));
  cancel.addEventListener("abort", stopped);
  if (cancel.aborted) stopped();
  ReadableStream.from(child.output("stderr")).pipeTo(new WritableStream()).catch(reject);
  converse(child, counter).then(resolve, reject);
  const accounting = await promise.finally(() => {
    clearTimeout(timer);
    return child.stop();
  });
  return (await child.stop())?.owned.length === 0
    ? accounting
    : unavailable("cleanup", `Process ${child.pid}, or one that it started, may still be running.`);
}

/** Counts the context of a planned run. A `seconds` of 0 means no time limit. */
export async function countContext(
  { name, title, testedVersion, context: load }: Harness,
  { invocation, rules }: Plan,
  { path, version }: Runtime["executable"],
  seconds: number,
  cancel: AbortSignal,
): Promise<Accounting> {
  if (!load) return unavailable("unsupported-adapter", `Only ${titlesWith("context")} can count.`);
  if (!path) return unavailable("transport", `There is no ${name} on PATH. Install it.`);
  // An older release may be unable to hold the prompt back, and would then answer it.
  if (!version || isOlder(version, testedVersion)) {
    return unavailable("unverified-adapter", `A count needs ${title} ${testedVersion} or later.`);
  }
  const context = await load();
  const args = [...context.args(rules.resume !== undefined), ...invocation.args];
  let child: Child;
  try {
    child = new Child({ ...invocation, program: path, args }, "piped", { daemons: DAEMONS });
  } catch (error) {
    return unavailable("transport", `${name} cannot be started: ${messageOf(error)}`);
  }
  return supervise(child, context.counter(rules.input ?? "", newId()), seconds, cancel);
}
