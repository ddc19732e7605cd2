/** `hcn inspect HARNESS`, alone or with `--capabilities` or `--models`. None starts a process. */
import { capabilitiesOf, type Mode } from "../../harness/capabilities.ts";
import type { Harness } from "../../harness/harness.ts";
import { harnessNamed, partOf, supports, titlesWith } from "../../harness/registry.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { refuse } from "../../system/refusal.ts";

/**
 * Returns the harness that the command line names. Any flag but `--json` and the `accepted` ones is
 * refused, with `remedy` as the rest of the sentence.
 */
function subject(args: Args, accepted: string[], remedy: string): string {
  const [name = ""] = args.expect(0, 1);
  const surplus = args.given.find((flag) => flag !== "json" && !accepted.includes(flag));
  if (surplus) throw new UsageError(`--${surplus} ${remedy}.`);
  return name;
}

export async function describe(args: Args): Promise<void> {
  const name = subject(args, [], "needs one of --native-settings, --argv, --runtime and --context");
  const [own, context] = await Promise.all([
    partOf(name, "descriptor"),
    supports(name, "context") ? partOf(name, "context") : undefined,
  ]);
  const { testedVersion, npmPackage } = harnessNamed(name) as Harness;
  const spellings = Object.entries(own.spellings);
  const descriptor = {
    name,
    bin: name,
    verifiedAgainst: testedVersion,
    versionSource: { kind: "npm", package: npmPackage },
    sessionMode: supports(name, "headless") ? { protocol: own.sessionProtocol } : null,
    // Baton passes on any model's name, and leaves it to the harness to know it.
    vocabulary: { ...own.vocabulary, extensible: true },
    turnOptions: Object.fromEntries(spellings.map(([key, spelling]) => [key, { spelling }])),
    nativeContextManagement: own.nativeContextManagement,
    contextInspection: context ? { kind: context.kind } : null,
    compactionReporting: own.compactionReporting,
  };
  print(JSON.stringify(descriptor, null, 2));
}

export async function capabilities(args: Args): Promise<void> {
  const name = subject(args, ["capabilities", "mode", "model"], "does not go with --capabilities");
  const { models, aliases } = (await partOf(name, "descriptor")).vocabulary;
  const model = args.get("model");
  const isKnown = model === undefined || models.includes(model) || Object.hasOwn(aliases, model);
  printJson(capabilitiesOf(name, (args.get("mode") ?? "headless-turn") as Mode, isKnown));
}

export async function models(args: Args): Promise<number> {
  const name = subject(args, ["models"], "does not go with --models");
  if (!supports(name, "models")) {
    throw refuse(
      "invalid-option-value",
      `--models is for ${titlesWith("models")}. Without it, the vocabulary has the others' models.`,
    );
  }
  const read = await partOf(name, "models");
  const { models, skipped } = read({ env: Deno.env.toObject(), cwd: Deno.cwd() });
  if (args.has("json")) {
    const source = models.length === 0 && skipped.length > 0 ? "unavailable" : "stores";
    printJson({ v: 1, source, models, skipped });
    return 0;
  }
  if (models.length === 0) {
    const cause = skipped.length > 0 ? ` Missing or unreadable: ${skipped.join(", ")}.` : "";
    tell(`hcn: The files of ${name} declare no model.${cause} Add a provider in ${name} itself.`);
    return 2;
  }
  print(["provider\tmodel", ...models.map((row) => `${row.provider}\t${row.model}`)].join("\n"));
  return 0;
}
