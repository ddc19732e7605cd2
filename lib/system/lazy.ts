/**
 * One export of a module, loaded now. Deno reads every literal `import()` at start-up, taken or
 * not, which for all of Baton costs half of an empty `deno run`; a URL it cannot see costs nothing.
 * `deno task compile` includes every module for that reason.
 */
export async function load<Export>(url: string, name: string): Promise<Export> {
  const exports: Record<string, Export> = await import(url);
  return exports[name];
}
