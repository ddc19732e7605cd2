/** `sender.ts NAME FIRST END`: sends luna numbered messages, and prints each once it is stored. */
import { sendMessage } from "../../mod.ts";

const [name, first, end] = Deno.args;
for (let number = +first; number < +end; number++) {
  await sendMessage({ to: ["luna"], text: `<${name}:${number}>`, from: name });
  console.log(JSON.stringify({ kind: "stored", number }));
}
