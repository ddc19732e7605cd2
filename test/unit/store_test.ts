import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { stateFolder, Store } from "../../lib/system/store.ts";
import { homeTest } from "./homes.ts";

homeTest("writers that also watch the store lose no update", async ({ root }) => {
  const script = `
    import { Store } from ${JSON.stringify(import.meta.resolve("../../lib/system/store.ts"))};
    using store = new Store({ BATON_HOME: Deno.args[0] }, { create: true });
    let left = 100;
    await store.until(() => store.transaction(() => {
      const { n } = store.get("SELECT count(*) AS n FROM bindings");
      store.insert("bindings", { id: String(n), record: {} });
      return --left === 0;
    }), { every: 1 });`;
  const writers = Array.from(
    { length: 4 },
    () => new Deno.Command(Deno.execPath(), { args: ["eval", script, `${root}/state`] }).output(),
  );
  assert.deepEqual(
    (await Promise.all(writers)).map(({ stderr }) => new TextDecoder().decode(stderr)),
    ["", "", "", ""],
  );
  using store = new Store({ BATON_HOME: `${root}/state` });
  assert.deepEqual(store.get("SELECT count(*) AS n FROM bindings"), { n: 400 });
});

homeTest(
  "the state folder is BATON_HOME, else XDG's, else the default, by its real path",
  ({ root, cwd }) => {
    Deno.symlinkSync(cwd, `${root}/link`);
    assert.equal(
      stateFolder({ HOME: "/h", XDG_STATE_HOME: "/x", BATON_HOME: `${root}/link/` }),
      cwd,
    );
    assert.equal(stateFolder({ HOME: "/h", XDG_STATE_HOME: "/x" }), "/x/baton");
    assert.equal(stateFolder({ HOME: "/h", XDG_STATE_HOME: "relative" }), "/h/.local/state/baton");
    assert.throws(() => stateFolder({ BATON_HOME: "relative" }), /absolute/);
  },
);

homeTest("a newer, foreign, corrupt or linked database is refused and left as it is", (home) => {
  const path = `${home.cwd}/baton.db`;
  const database = (sql) => () => {
    const db = new DatabaseSync(path);
    db.exec(sql);
    db.close();
  };
  for (
    const [make, reason] of [
      [database("PRAGMA user_version = 99"), "state-newer"],
      [database("CREATE TABLE theirs (x)"), "state-corrupt"],
      [() => home.write(path, "junk ".repeat(999)), "state-corrupt"],
      [() => Deno.symlinkSync(home.write(`${home.root}/other`, "x"), path), "state-unusable"],
    ]
  ) {
    make();
    const before = Deno.readFileSync(path);
    assert.throws(() => new Store({ BATON_HOME: home.cwd }, { create: true }), { reason });
    assert.deepEqual([Deno.readFileSync(path), [...Deno.readDirSync(home.cwd)].length], [
      before,
      1,
    ]);
    Deno.removeSync(path);
  }
});
