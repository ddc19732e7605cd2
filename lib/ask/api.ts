/** hcom's everyday operations, for programs. Each opens the state that its `env` names. */
import { actingAs } from "../agent/identity.ts";
import { type Agent, runningAgents, stoppedAgents } from "../agent/views.ts";
import type { TurnEvent } from "../harness/events.ts";
import { listen, mailboxOf, type Received, received } from "../mail/listen.ts";
import { type Draft, send, type Sent } from "../mail/send.ts";
import { type Waited, waitFor } from "../mail/wait.ts";
import type { Env } from "../system/environment.ts";
import { Store } from "../system/store.ts";
import { type Answer, approve, type WaitingRequest, waitingRequests } from "./approve.ts";
import { beginAsk } from "./begin.ts";
import { lastAnswers } from "./last.ts";

/** What every operation on agents takes. */
export interface AgentOptions {
  /** In place of this process's environment. */
  env?: Env;
}

/** What the operations that wait take. */
export interface WaitingOptions extends AgentOptions {
  /** Give up after this long. There is no limit without it. */
  timeoutSeconds?: number;
  /** Stops the wait. */
  signal?: AbortSignal;
}

function envOf({ env = Deno.env.toObject() }: AgentOptions): Env {
  return env;
}

function boundsOf(
  { timeoutSeconds = Infinity, signal }: WaitingOptions,
): { within: number; signal?: AbortSignal } {
  return { within: timeoutSeconds * 1000, signal };
}

/** The running agents or, with `stopped`, the others. */
export function listAgents(options: AgentOptions & { stopped?: boolean } = {}): Agent[] {
  using store = new Store(envOf(options));
  return options.stopped ? stoppedAgents(store) : runningAgents(store);
}

/** Stores a message, as `hcom send` does. `as` is its `--name`. */
export async function sendMessage(
  draft: Draft,
  options: AgentOptions & { as?: string } = {},
): Promise<Sent> {
  const env = envOf(options);
  using store = new Store(env, { create: true });
  return await send(store, actingAs(store, env, options.as), draft, env);
}

/** Waits for the caller's mail, as `hcom listen` does. It is empty if none came in time. */
export async function receiveMessages(
  options: WaitingOptions & { as?: string } = {},
): Promise<Received[]> {
  const env = envOf(options);
  using store = new Store(env, { create: true });
  const messages: Received[] = [];
  const box = mailboxOf(store, actingAs(store, env, options.as));
  await listen(box, env, boundsOf(options), (mail) => messages.push(received(mail)));
  return messages;
}

/** Waits until these agents are idle, or one stops or needs a person. With `any`, one idle agent is enough. */
export async function waitForAgents(
  names: readonly string[],
  options: WaitingOptions & { any?: boolean } = {},
): Promise<{ agents: Waited[]; timedOut: boolean }> {
  using store = new Store(envOf(options));
  return await waitFor(store, names, { any: options.any, ...boundsOf(options) });
}

/** An agent's last `count` answers, oldest first. */
export async function readAnswers(
  name: string,
  options: AgentOptions & { count?: number } = {},
): Promise<string[]> {
  using store = new Store(envOf(options));
  return await lastAnswers(store, name, options.count ?? 1, envOf(options));
}

/** One response from an agent, running or stopped. Answer its requests with {@link answerRequest}. */
export async function* askAgent(
  name: string,
  prompt: string,
  options: WaitingOptions = {},
): AsyncGenerator<TurnEvent> {
  const { timeoutSeconds, signal } = options;
  signal?.throwIfAborted();
  using store = new Store(envOf(options));
  using asking = await beginAsk(store, name, { prompt, timeoutSeconds }, { env: envOf(options) });
  const stop = (): void =>
    asking.abort({ reason: "stopped", message: "The caller stopped the response." });
  signal?.addEventListener("abort", stop);
  try {
    signal?.throwIfAborted();
    yield* asking.events();
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}

/** The requests that wait for a person, as `hcom approvals` lists them. */
export function listRequests(options: AgentOptions = {}): WaitingRequest[] {
  using store = new Store(envOf(options));
  return waitingRequests(store);
}

/** Answers a request, named by its id or by its agent. The first answer wins. */
export async function answerRequest(
  target: string,
  choice: string,
  options: AgentOptions = {},
): Promise<Answer> {
  using store = new Store(envOf(options));
  return await approve(store, target, choice, envOf(options));
}
