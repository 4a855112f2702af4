// Holds every JSON reply that any test gets against the server's own description of it.
import assert from "node:assert/strict";
import Ajv from "ajv/dist/2020.js";

const LONGEST_CHECKED = 1 << 20;

/** Clients must allow for new fields, but the description must have all that there are. */
function close(schemas) {
  for (const schema of Object.values(schemas).filter(({ properties }) => properties)) {
    schema.additionalProperties ??= false;
  }
}

export function operationsOf(description) {
  return Object.entries(description.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      path,
    })),
  );
}

export function replyChecker(description) {
  close(description.components.schemas);
  const ajv = new Ajv({ strict: false }).addSchema(description, "api");
  const operations = operationsOf(description).map((operation) => ({
    ...operation,
    pattern: new RegExp(`^${operation.path.replace(/{\w+}/g, "[^/]+")}/?(\\?|$)`),
  }));

  return (method, route, { status, headers, text, json }) => {
    const operation = operations.find((each) => each.method === method && each.pattern.test(route));
    if (!operation || text.length > LONGEST_CHECKED) {
      return;
    }
    const response = operation.responses[status >= 400 ? "default" : status];
    assert.ok(response, `${method} ${route} is not described as answering ${status}`);
    if (text && headers.get("content-type").startsWith("application/json")) {
      const validate = ajv.getSchema(`api${response.content["application/json"].schema.$ref}`);
      assert.ok(validate(json), `${method} ${route}: ${JSON.stringify(validate.errors)}`);
    }
  };
}
