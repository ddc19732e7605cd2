// What the UI shows. Its API has neither the chosen settings nor the draft, so those are found by
// their shapes among the values that it gives its own components.
import { randomUUID } from "node:crypto";

export class Screen {
  /** The agent, the model and the variant of the next prompt. */
  choices;
  /** The home screen has no session, so it gets a name until its first prompt makes one. */
  #homeName;

  constructor(api, owner) {
    const provided = Object.getOwnPropertySymbols(owner.context).map((key) =>
      Object(owner.context[key])
    );
    const shaped = (keys) => provided.find((value) => Object.keys(value).sort().join() === keys);
    this.api = api;
    this.owner = owner;
    this.approvals = shaped("mode,set,toggle");
    this.box = shaped("current,set");
    if (this.approvals && this.box) {
      this.choices = provided.find((value) => "agent" in value && value.model?.variant);
    }
  }

  /** The session on the screen, or the one whose subagent is. */
  session = () => {
    const { route, state } = this.api;
    let session = state.session.get(route.current.params?.sessionID ?? "");
    while (session?.parentID) session = state.session.get(session.parentID);
    return session;
  };

  /** Undefined while a session is loading. */
  id() {
    if (this.api.route.current.name === "home") {
      return this.#homeName ??= `unsaved-${randomUUID().slice(0, 8)}`;
    }
    const id = this.session()?.id;
    if (id) this.#homeName = undefined;
    return id;
  }

  /** The settings of the next prompt, in the words of OpenCode's API. */
  settings() {
    const { agent, model } = this.choices;
    const { providerID, modelID } = model.current() ?? {};
    return {
      agent: agent.current()?.name,
      model: { providerID, modelID },
      variant: model.variant.current(),
    };
  }

  /**
   * Gives the UI these settings, and the model that each other agent had. One that is undefined
   * stays as OpenCode chose it. Returns what it lacks, if anything, with the flag that chooses another.
   */
  restore(
    { agent = this.settings().agent, provider, model, effort },
    { models = {}, variants = {} } = {},
  ) {
    const { choices, api } = this;
    const hasAgent = (name) => choices.agent.list().some((known) => known.name === name);
    const hasModel = ({ providerID, modelID }) =>
      api.state.provider.some(({ id, models }) => id === providerID && models[modelID]);
    const wanted = { providerID: provider, modelID: model };
    if (!hasAgent(agent)) {
      return ["agent", agent, "--agent", choices.agent.list().map(({ name }) => name)];
    }
    if (model && !hasModel(wanted)) return ["model", `${provider}/${model}`, "--model", []];
    for (const [name, variant] of Object.entries(variants)) {
      const [, providerID, modelID] = /^([^/]*)\/(.*)$/s.exec(name);
      if (!hasModel({ providerID, modelID })) continue;
      choices.agent.set(agent);
      choices.model.set({ providerID, modelID });
      choices.model.variant.set(variant ?? undefined);
    }
    for (const [name, own] of [...Object.entries(models), [agent, wanted]]) {
      if (!hasAgent(name) || !hasModel(own)) continue;
      choices.agent.set(name);
      choices.model.set(own);
    }
    const known = choices.model.variant.list();
    if (effort && !known.includes(effort)) return ["variant", effort, "--effort", known];
    if (effort !== undefined) choices.model.variant.set(effort ?? undefined);
  }
}
