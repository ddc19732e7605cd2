/**
 * Writes and reads the envelope: the last line of the prompt that follows a reset. It names the
 * reset's records, and proves nothing by itself. Pure.
 */
import type { Pin } from "../foreman/model.ts";
import { isRecordId } from "../foreman/shape.ts";
import { ENVELOPE_PREFIX } from "../harness/envelope_prefix.ts";
import { asList, asObject, hasExactly, parseObject } from "../system/json.ts";

interface Envelope {
  foreground: Pin[];
  session: string;
  state: string;
  stow: string;
}

/**
 * Writes an envelope's JSON in a form that no harness rewrites: sorted keys, spaced separators and
 * ASCII only.
 */
export function envelopeLine({ foreground, session, state, stow }: Envelope): string {
  const text = (value: string): string =>
    JSON.stringify(value).replace(
      /[^ -~]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
  const pins = foreground.map(({ identity, pid }) => `{"identity": "${identity}", "pid": ${pid}}`);
  const fields = [
    `"foreground": [${pins.join(", ")}]`,
    `"native_session": {"kind": "id", "value": ${text(session)}}`,
    `"schema_version": 1`,
    `"state": ${text(state)}`,
    `"stow": ${text(stow)}`,
  ];
  return `${ENVELOPE_PREFIX} {${fields.join(", ")}}`;
}

/** A continuation without its last line, so that the gate takes it for an ordinary prompt. */
export function withoutEnvelope(continuation: string): string {
  return continuation.slice(0, continuation.lastIndexOf("\n"));
}

export function parseEnvelope(line: string): Envelope | undefined {
  const fields = parseObject(line.slice(ENVELOPE_PREFIX.length)) ?? {};
  const { native_session, schema_version, state, stow } = fields;
  const { kind, value: session } = asObject(native_session);
  const foreground = asList(fields.foreground).map(asObject);
  const valid =
    hasExactly(fields, ["foreground", "native_session", "schema_version", "state", "stow"]) &&
    schema_version === 1 && kind === "id" && typeof session === "string" &&
    typeof state === "string" && isRecordId(stow) &&
    foreground.length > 0 &&
    foreground.every(({ identity, pid }) =>
      typeof identity === "string" && Number.isSafeInteger(pid)
    );
  return valid ? { foreground: foreground as unknown as Pin[], session, state, stow } : undefined;
}

/** Removes one frame that a harness has put around a long paste, if it spans the whole prompt and its ids match. */
export function unframe(prompt: string): string {
  const whole = prompt.trim();
  const [open, id] = /^<pasted_content id="([\w-]+)">\n/.exec(whole) ?? [];
  const close = `\n</pasted_content id="${id}">`;
  return open && whole.length >= open.length + close.length && whole.endsWith(close)
    ? whole.slice(open.length, -close.length)
    : prompt;
}

export interface Reading {
  /** The prompt without its frame: what must equal the saved input. */
  text: string;
  /**
   * The prompt's last line, if it starts like an envelope. Blank lines and closing frame tags are
   * skipped.
   */
  closing: string | undefined;
  /** Every line that starts like an envelope. */
  lines: string[];
}

export function readPrompt(prompt: string): Reading {
  const text = unframe(prompt);
  const all = text.split("\n");
  const last = all.findLast((line) =>
    line.trim() !== "" && !/^<\\?\/pasted_content\b[^>]*>\s*$/.test(line)
  );
  return {
    text,
    closing: last?.startsWith(ENVELOPE_PREFIX) ? last : undefined,
    lines: all.filter((line) => line.startsWith(ENVELOPE_PREFIX)),
  };
}
