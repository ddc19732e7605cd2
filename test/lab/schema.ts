/** Checks values against a JSON Schema. */
import assert from "node:assert/strict";
import { Ajv } from "npm:ajv@8.21.0";

/** An assertion that a value fits the schema, or the part of it at `pointer`. */
export function schemaCheck({ $schema: _, ...schema }, pointer = "") {
  const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, "root");
  const validate = ajv.compile({ $ref: `root#${pointer}` });
  return (value: unknown) =>
    assert(
      validate(value),
      `${JSON.stringify(value)}: ${ajv.errorsText(validate.errors?.slice(0, 3))}`,
    );
}
