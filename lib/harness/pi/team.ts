/** Gives a Pi UI the tools of `--team`, through an extension. */
import { listed, type NativeOption } from "../options.ts";
import { reporterModule } from "../reporter_module.ts";
import type { Team } from "../team.ts";

export const team: Team = {
  equip(options, { folder, tools, caller }) {
    const script = `${folder}/hcom-team.mjs`;
    const names = tools.map(({ name }) => `hcom_${name}`);
    // `--tools` also hides an extension's tools, so the team's are added to any such list.
    const widened = options.map((option): NativeOption =>
      listed("--tools -t", option[0]) ? [option[0], [option[1], ...names].join()] : option
    );
    return {
      options: [...widened, ["-e", script]],
      files: {
        [script]: reporterModule(import.meta.resolve("./team.js"), {
          TOOLS: tools,
          CALLER: caller,
        }),
      },
    };
  },
};
