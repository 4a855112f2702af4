// The manual's links, and the paths by which it points into the source tree.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { checkout } from "./support/stack.js";

const pages = fs
  .readdirSync(path.join(checkout, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const exists = (file) => fs.existsSync(path.join(checkout, file));
const proseOf = (page) =>
  fs.readFileSync(path.join(checkout, page), "utf8").replace(/^```[^]*?^```/gm, "");

function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link in the manual leads to a file and a heading that exist", () => {
  const links = ["README.md", ...pages].flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)].map(([, file, anchor]) => ({
      page,
      target: file ? path.join(path.dirname(page), file) : page,
      anchor,
    })),
  );
  assert.ok(links.length > 100);
  assert.deepEqual(
    links.filter(
      ({ target, anchor }) => !exists(target) || (anchor && !anchorsOf(target).includes(anchor)),
    ),
    [],
  );
});

test("the README lists every page of the manual", () => {
  assert.deepEqual(
    pages.filter((page) => !proseOf("README.md").includes(`](${page})`)),
    [],
  );
});

test("every source path that the manual names exists", () => {
  const folders = "core|sql|ingest|fcgi|ground|vehicle|www|tests|debian|nginx";
  const named = pages.flatMap((page) =>
    [...proseOf(page).matchAll(new RegExp(`\`((?:${folders})/[\\w./-]*)\``, "g"))].map(
      ([, file]) => file,
    ),
  );
  assert.ok(named.length > 100);
  assert.deepEqual(
    named.filter((file) => !exists(file)),
    [],
  );
});
