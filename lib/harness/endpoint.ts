/** Where a harness sends its requests, and as whom. Nothing here holds a credential. */
import type { Env } from "../system/environment.ts";
import type { NativeOption } from "./options.ts";
import type { SavedSession } from "./saved.ts";
import type { Place } from "./session.ts";

export interface Endpoint {
  /** The variables and config keys that choose the endpoint, each cleaned by {@link address}. */
  where: Record<string, string>;
  /** The names of the variables that supplied a credential. */
  keys: string[];
  /** A launch option supplied a credential. That option is not stored. */
  keyInOptions?: true;
}

/** The key in {@link Endpoints} for the settings that apply to every provider. */
export const EVERY_PROVIDER = "*";

/**
 * Endpoints by provider. A harness with only one provider uses the key "". A provider that is not
 * listed has its built-in address.
 */
export type Endpoints = Record<string, Endpoint>;

export interface Routing<Saved extends SavedSession = SavedSession> {
  endpoints(place: Place, options: readonly NativeOption[]): Endpoints;
  /** The options with every credential for the endpoint taken out, so that they can be stored. */
  withoutKeys(options: readonly NativeOption[]): NativeOption[];
  /** What the session's own file shows to be different about `now`, as a phrase. */
  contradiction?(saved: Saved, now: Endpoint): string | undefined;
}

/** Stands where a part of an address was left out. */
export const LEFT_OUT = "…";

/** An address without what could be a credential: a login, a query, or a long word in its path. */
export function address(value: string): string {
  const url = /^https?:/i.test(value.trim()) && URL.parse(value.trim());
  if (!url) return /[@?]/.test(value) ? LEFT_OUT : value;
  const path = url.pathname.replace(/[^/]{20,}/g, LEFT_OUT).replace(/\/+$/, "");
  const login = url.username || url.password ? `${LEFT_OUT}@` : "";
  return `${url.protocol}//${login}${url.host}${path}${url.search ? `?${LEFT_OUT}` : ""}`;
}

/** Builds an endpoint from the `settings` that are set, and the `keyNames` that `env` has. */
export function endpointOf(
  settings: Record<string, unknown>,
  env: Env,
  keyNames: readonly string[],
): Endpoint {
  const where = Object.entries(settings).flatMap(([name, value]) =>
    typeof value === "string" && value !== "" ? [[name, address(value)]] : []
  );
  return {
    where: Object.fromEntries(where),
    keys: [...new Set(keyNames)].filter((name) => env[name]),
  };
}

/** Those of the variables in `env` whose names match. */
export function matching(env: Record<string, unknown>, names: RegExp): Record<string, unknown> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.test(name)));
}

/** What picks an AWS account and region, and the variables that can hold its key. */
export const AWS = {
  where: /^AWS_(PROFILE|REGION|DEFAULT_REGION|ENDPOINT_URL(_BEDROCK\w*)?)$/,
  keys: ["AWS_ACCESS_KEY_ID", "AWS_BEARER_TOKEN_BEDROCK"],
} as const;
