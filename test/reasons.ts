/** `deno task reasons`: writes `docs/reasons.md` from the catalogue. */
import { REASONS } from "../lib/system/reasons.ts";

const OPENING = `# Reasons

<!-- Written by \`deno task reasons\` from lib/system/reasons.ts. -->

Every refusal has a stable code, and a sentence that names the cause and the remedy. With \`--json\`
it is one object, \`{error, message, details}\`, with the code in \`error\`. \`foreman\` writes that to
stderr and the others to stdout. \`hcn run\`, \`hcom ask\`, \`hcom approve\` and
\`hcn inspect --native-settings\` refuse in the form of their own output.
`;

export async function reasonsPage() {
  const sections = Object.entries(REASONS).map(([heading, { intro = "", codes }]) => {
    const rows = Object.entries(codes).map(([code, texts]) =>
      `| \`${code}\` | ${texts.join(" | ")} |`
    );
    return `## ${heading}\n\n${intro}\n\n| Code | Cause | Remedy |\n| - | - | - |\n${
      rows.join("\n")
    }\n`;
  });
  const formatter = new Deno.Command(Deno.execPath(), {
    args: ["fmt", "--ext=md", "--line-width=100", "-"],
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  await new Blob([[OPENING, ...sections].join("\n")]).stream().pipeTo(formatter.stdin);
  return new TextDecoder().decode((await formatter.output()).stdout);
}

if (import.meta.main) {
  await Deno.writeTextFile(new URL("../docs/reasons.md", import.meta.url), await reasonsPage());
}
