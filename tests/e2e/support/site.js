// Resets the site of a server that several tests share.
import assert from "node:assert/strict";

import { run } from "./stack.js";

export async function clearSite(stack) {
  for (const kind of ["point", "pad", "area"]) {
    const { code, stderr } = await run("bandada", [
      "site",
      "remove",
      kind,
      "all",
      "--data",
      stack.data,
    ]);
    assert.equal(code, 0, stderr);
  }
}
