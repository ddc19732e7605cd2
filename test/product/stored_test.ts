import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { labTest } from "../lab/lab.ts";
import { fixture } from "../unit/homes.ts";

/** The newest schema that a release has stored. */
const RELEASED = 1;

for (let version = 1; version <= RELEASED; version++) {
  labTest(`state that was stored with schema ${version} opens whole`, async (lab) => {
    const db = new DatabaseSync(lab.write(`${lab.state}/baton.db`, ""));
    db.exec(fixture(`state/${version}.sql`));
    db.close();
    const [luna] = (await lab.ok(["hcom", "list", "--stopped", "--json"])).json;
    const history = (await lab.ok(["hcom", "events", "--agent", "api-luna"])).events;
    assert.deepEqual(history.map(({ data }) => data.action), [
      "started",
      "bound",
      "bound",
      "stopped",
    ]);
    const { id, binding, members, holds } = (await lab.ok(["foreman", "show"])).json;
    assert.deepEqual([id, binding.session, members[0].principal, holds[0].current], [
      "s1",
      luna.session_id,
      luna.principal,
      true,
    ]);
    assert.equal((await lab.ok(["foreman", "reset-status"])).json.status, "delivered");
  });
}
