/** Which of its jobs `hcn inspect` is asked for. The first flag in this list decides. */
const FLAGS = ["native-settings", "capabilities", "models", "context", "runtime", "argv"] as const;

export type Inspection = typeof FLAGS[number] | "descriptor";

export function inspectionOf(args: { has(flag: string): boolean }): Inspection {
  return FLAGS.find((flag) => args.has(flag)) ?? "descriptor";
}
