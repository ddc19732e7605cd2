/** How soon mail reaches the model, how soon `wait` returns, and what a long history costs. */
import { sql } from "../hcom/agents.ts";
import { Lab } from "../lab/lab.ts";
import { openUi } from "../lab/probe.ts";
import { launch, settled } from "../mail/team.ts";
import { compare, emptyRun, measured, process } from "./measure.ts";

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** From the start of `deliver` to the request that has its text. */
const untilRequest = (lab: Lab, deliver: (text: string) => Promise<unknown>) => async () => {
  const text = lab.model.prompt();
  await pause(400);
  const start = performance.now();
  await deliver(text);
  return (await lab.model.request(text)).at - start;
};

async function withHistory(count: number) {
  const lab = new Lab();
  lab.spawn(["sh", "-c", "hcom start --as luna; read _"]);
  while ((await lab.run(["hcom", "send", "@luna", "--", "x".repeat(200)])).code !== 0);
  const copies = `WITH RECURSIVE n(i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < ${
    count + 9
  })`;
  sql(
    lab,
    `${copies} INSERT INTO events SELECT i, ts, type, action, instance, principal, data FROM n, events WHERE type = 'message'`,
  );
  sql(
    lab,
    `${copies} INSERT INTO messages (id, sentAt, sender, text) SELECT i, sentAt, sender, text FROM n, messages`,
  );
  sql(
    lab,
    `${copies} INSERT INTO mail (message, principal, state) SELECT i, principal, 'delivered' FROM n, mail`,
  );
  return lab;
}

export async function mail() {
  for (const harness of measured()) {
    await using lab = new Lab();
    await using plainLab = new Lab();
    const pane = await launch(lab, harness, "luna");
    const plain = await openUi(
      plainLab,
      harness,
      harness === "codex" ? ["codex", "--no-daemon"] : [harness],
    );
    const [pasted, empty] = [untilRequest(plainLab, (text) => plain.submit(text)), emptyRun(lab)];
    await compare(
      `${harness}: send to request / paste + 4 empty runs`,
      1,
      untilRequest(lab, (text) => lab.spawn(["hcom", "send", "@luna", "--", text])),
      async () => {
        const paste = await pasted();
        await pause(200);
        const start = performance.now();
        for (let run = 0; run < 4; run++) empty();
        return paste + performance.now() - start;
      },
      { runs: 15 },
    );
    await settled(lab, "luna");
    await compare(
      `${harness}: turn's end to the end of wait / 200 ms`,
      1,
      async () => {
        const end = Promise.withResolvers();
        const prompt = lab.model.prompt({ after: end.promise });
        await pane.submit(prompt);
        await lab.model.request(prompt);
        await pause(200);
        const waiting = settled(lab, "luna");
        await pause(300);
        const start = performance.now();
        end.resolve();
        await waiting;
        return performance.now() - start;
      },
      () => 200,
      { runs: 7 },
    );
  }
  await using large = await withHistory(100_000);
  await using small = await withHistory(100);
  const sends = (lab: Lab) => process(lab, ["hcom", "send", "@luna", "--", "hello"], "waiting");
  await compare("send, 100,000 stored messages / 100", 1.2, sends(large), sends(small));
}
