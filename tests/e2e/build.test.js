// What the build says of a system that is too old, and what the linter says of a tangled tree.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { checkout, temporaryFolder } from "./support/stack.js";

function writeFiles(root, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
}

function make(folder, args, env = {}) {
  return spawnSync("make", ["--no-print-directory", `BUILD=${folder}/build`, ...args], {
    cwd: checkout,
    encoding: "utf8",
    env: { ...process.env, MAKEFLAGS: "", ...env },
  });
}

test("an old library is named before anything is compiled", (t) => {
  const folder = temporaryFolder(t);
  writeFiles(folder, { "sqlite3.pc": "Name: SQLite\nDescription: old\nVersion: 3.34.1\n" });
  const { status, stdout, stderr } = make(folder, [], { PKG_CONFIG_PATH: folder });
  assert.notEqual(status, 0);
  assert.match(stderr, /needs sqlite3 3\.40 or later, and this system has 3\.34\.1.*sqlite3-dev/);
  assert.equal(stdout, "");
});

test("every missing library is named", (t) => {
  const folder = temporaryFolder(t);
  const { status, stderr } = make(folder, [], { PKG_CONFIG_LIBDIR: folder, PKG_CONFIG_PATH: "" });
  assert.notEqual(status, 0);
  assert.match(stderr, /needs the library lua5\.4, [^]*needs the library libzip, /);
});

test("the manual gives the least versions that the build checks", () => {
  const read = (name) => fs.readFileSync(path.join(checkout, name), "utf8");
  const versions = (text, row) => [...text.matchAll(row)].map(([, version]) => version);
  const checked = versions(read("debian/libraries"), /^[^#\s]+ +([\d.]*\d) /gm);
  assert.ok(checked.length > 10);
  assert.deepEqual(
    versions(read("docs/building.md"), /^\| [^|]+\| ([\d.]*\d)(?![\d.]| MB)/gm),
    checked,
  );
});

test("warnings are errors in the tests' build, and not in a user's", (t) => {
  const folder = temporaryFolder(t);
  assert.doesNotMatch(make(folder, ["--dry-run", "all"]).stdout, /-Werror/);
  assert.match(make(folder, ["--dry-run", "test-programs"]).stdout, /-Werror/);
});

const SOUND_TREE = {
  "tests/lint/include-order.txt": [
    "core uses",
    "app uses core",
    "core/",
    "app/low/",
    "app/",
    "sqlite3.h only-in app/low/",
  ].join("\n"),
  "core/text.h": "",
  "app/low/store.h": "#include <sqlite3.h>",
  "app/a.h": '#include "core/text.h"',
  "app/a.c": '#include "app/a.h"\n#include "app/b.h"',
  "app/b.h": '#include "app/low/store.h"',
};

function lintStructure(t, changes) {
  const root = temporaryFolder(t);
  writeFiles(root, { ...SOUND_TREE, ...changes });
  return spawnSync("node", [path.join(checkout, "tests/lint/structure.js"), root], {
    encoding: "utf8",
  });
}

test("the structure check passes a sound tree", (t) => {
  const { status, stderr } = lintStructure(t, {});
  assert.deepEqual([status, stderr], [0, ""]);
});

const crowd = Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`core/${i}.c`, ""]));

for (const [fault, changes, complaint] of [
  ["an include cycle", { "app/b.c": '#include "app/a.h"' }, /app\/a -> app\/b -> app\/a/],
  ["a use of a forbidden folder", { "core/x.c": '#include "app/b.h"' }, /core\/ may not use app/],
  ["a use of a higher level", { "app/low/x.c": '#include "app/b.h"' }, /in a higher level/],
  ["a confined header", { "app/x.c": "#include <sqlite3.h>" }, /only for app\/low\//],
  ["a folder with no level", { "app/new/x.c": "" }, /app\/new\/ is not in/],
  ["a relative include", { "app/x.c": '#include "b.h"' }, /from the top of the tree/],
  ["a rule that has lapsed", { "app/low/store.h": "" }, /sqlite3\.h, which nothing includes/],
  ["a crowded folder", crowd, /core\/ has 31 source files/],
]) {
  test(`the structure check refuses ${fault}`, (t) => {
    const { status, stderr } = lintStructure(t, changes);
    assert.equal(status, 1);
    assert.match(stderr, complaint);
  });
}
