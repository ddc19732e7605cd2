/** Builds the text of a script that Baton loads into a harness. */

/** The script at the URL `source`, preceded by a constant for each of `values`. */
export function reporterModule(source: string, values: Record<string, unknown>): string {
  const constants = Object.entries(values).map(([name, value]) =>
    `const ${name} = ${JSON.stringify(value)};\n`
  );
  return constants.join("") + Deno.readTextFileSync(new URL(source));
}
