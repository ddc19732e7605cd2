/** Shows a harness's command line without its secrets: only what an allow-list vouches for. Pure. */
import { listed } from "./options.ts";

/** What may be shown of one harness's command line. Each list is separated by spaces. */
export interface Harmless {
  /** Subcommands, and flags that take no value. */
  words: string;
  /** Flags whose value is never a secret. */
  flags: string;
  /** Flags whose value is `KEY=VALUE`, and the keys whose value is never a secret. */
  settings?: { flags: string; keys: RegExp };
}

interface Redacted {
  /** The command line, word for word, with a mark in place of each hidden value. */
  shown: string[];
  hidden: string[];
}

const MARK = "[redacted]";
const FLAG_NAME = /^(--[A-Za-z][A-Za-z-]{0,40}|-[A-Za-z])$/;
/** Shorter text is too likely to be an ordinary word of a message. */
const SHORTEST_SECRET = 8;

/**
 * Hides each value that is not known to be harmless. `ownWords` are further bare words that may be
 * shown, such as the session's id.
 */
export function redact(
  { words, flags, settings }: Harmless,
  args: readonly string[],
  ownWords: readonly string[] = [],
): Redacted {
  const valued = `${flags} ${settings?.flags ?? ""}`.trim();
  const hidden: string[] = [];
  const hide = (text: string): string => {
    hidden.push(text);
    return MARK;
  };
  const value = (flag: string, text: string): string => {
    // These characters suggest a setting passed to the wrong flag, which could hold a secret.
    if (listed(flags, flag) && !/[{"=\n]/.test(text)) return text;
    if (!settings || !listed(settings.flags, flag)) return hide(text);
    const [, key, rest] = /^([a-z_]+(?:\.[\w-]+)*)\s*=([^=].*)$/s.exec(text) ?? [];
    if (key === undefined) return hide(text);
    // A comment or a second line could hold anything.
    return settings.keys.test(key) && !/[\n#]/.test(rest) ? text : `${key}=${hide(rest)}`;
  };

  /** The previous word, if it was a flag whose value this word may be. */
  let open: string | undefined;
  let optionsEnded = false;
  const shown = args.map((word) => {
    const flag = open;
    open = undefined;
    const isFlag = !optionsEnded && /^-./s.test(word);
    if (flag !== undefined && !isFlag) return value(flag, word);
    optionsEnded ||= word === "--";
    if (word === "--" || listed(words, word) || ownWords.includes(word)) return word;
    if (!isFlag) return hide(word);

    const attached = flag === undefined && listed(valued, word.slice(0, 2));
    const [, name, equals, rest] = (attached ? /^(-.)(=?)(.*)$/s : /^([^=]*)(=?)(.*)$/s)
      .exec(word) ?? [];
    if (equals + rest === "") open = name;
    // After an open flag, what looks like another may be its value.
    if (!listed(valued, name) && (flag !== undefined || !FLAG_NAME.test(name))) return hide(word);
    return open === undefined ? name + equals + value(name, rest) : word;
  });
  return { shown, hidden };
}

/** Removes hidden values from an error, which may quote one whole, or a string or token from it. */
export function withoutHidden(text: string, hidden: readonly string[]): string {
  const pieces = hidden.flatMap((whole) => [
    whole,
    ...[...whole.matchAll(/(["'])(.*?)\1(\s*[:=])?/g)].flatMap(([, , string, isKey]) =>
      isKey ? [] : [string]
    ),
    ...whole.match(/[\w+~-]+/g)?.filter((token) => /\d/.test(token)) ?? [],
  ]);
  return pieces.filter(({ length }) => length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length)
    .reduce((rest, piece) => rest.replaceAll(piece, MARK), text);
}
