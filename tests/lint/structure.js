// Checks the shape of the C sources against tests/lint/include-order.txt, which explains the rules.
// Usage: node tests/lint/structure.js [ROOT]
import fs from "node:fs";
import path from "node:path";

const MOST_FILES_IN_A_FOLDER = 30;

/**
 * @typedef {object} Include
 * @property {string} from the file that has the #include line
 * @property {string} to the header that it names
 *
 * @typedef {object} Rules
 * @property {Map<string, string[]>} uses the top folders that each top folder may include
 * @property {string[]} levels folders and modules, each of which may include those before it
 * @property {Map<string, string[]>} only the places that may include a header or a folder
 */

/** @param {string} file @returns {string} a .c file and its .h file are one module */
const moduleOf = (file) => file.replace(/\.[ch]$/, "");

/** @param {string} file @returns {string} */
const topFolderOf = (file) => file.split("/")[0];

/** @param {string} file @param {string} place a file, or a folder that ends in a slash */
const isWithin = (file, place) => (place.endsWith("/") ? file.startsWith(place) : file === place);

/** @param {string} text @returns {Rules} */
function parseRules(text) {
  /** @type {Rules} */
  const rules = { uses: new Map(), levels: [], only: new Map() };
  for (const line of text.split("\n")) {
    const [first, second, ...rest] = line.replace(/#.*/, "").trim().split(/\s+/);
    if (second === "uses") {
      rules.uses.set(first, rest);
    } else if (second === "only-in") {
      rules.only.set(first, rest);
    } else if (second) {
      throw new Error(`tests/lint/include-order.txt: this line is not a rule: ${line}`);
    } else if (first) {
      rules.levels.push(first);
    }
  }
  return rules;
}

/** @param {string} root @param {string} file @returns {Include[]} */
function readIncludes(root, file) {
  const text = fs.readFileSync(path.join(root, file), "utf8");
  return [...text.matchAll(/^\s*#\s*include\s*["<](.+?)[">]/gm)].map(([, to]) => ({
    from: file,
    to,
  }));
}

/** @param {string[]} files @returns {string[]} */
function checkFolderSizes(files) {
  const counts = new Map();
  for (const folder of files.map((file) => path.dirname(file))) {
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  return [...counts]
    .filter(([, count]) => count > MOST_FILES_IN_A_FOLDER)
    .map(([folder, count]) => `${folder}/ has ${count} source files: split it by job`);
}

/** @param {Include[]} includes @returns {string[]} */
function checkCycles(includes) {
  /** @type {Map<string, Set<string>>} */
  const graph = new Map();
  for (const { from, to } of includes) {
    if (moduleOf(from) !== moduleOf(to)) {
      graph.set(moduleOf(from), (graph.get(moduleOf(from)) ?? new Set()).add(moduleOf(to)));
    }
  }
  /** @type {string[]} */
  const problems = [];
  const finished = new Set();
  /** @param {string} module @param {string[]} trail */
  const visit = (module, trail) => {
    if (trail.includes(module)) {
      const cycle = [...trail.slice(trail.indexOf(module)), module];
      problems.push(`these modules include each other: ${cycle.join(" -> ")}`);
    } else if (!finished.has(module)) {
      graph.get(module)?.forEach((next) => visit(next, [...trail, module]));
      finished.add(module);
    }
  };
  graph.forEach((_, module) => visit(module, []));
  return problems;
}

/** @param {Rules} rules @param {string} file @returns {number} -1 if the file has no level */
function levelOf(rules, file) {
  const own = rules.levels.indexOf(moduleOf(file));
  return own >= 0 ? own : rules.levels.indexOf(`${path.dirname(file)}/`);
}

/** @param {Rules} rules @param {Include} include @returns {string[]} */
function checkDirection(rules, { from, to }) {
  const [top, includedTop] = [topFolderOf(from), topFolderOf(to)];
  if (top !== includedTop && !rules.uses.get(top)?.includes(includedTop)) {
    return [`${from} includes ${to}, but ${top}/ may not use ${includedTop}/`];
  }
  return top === includedTop && levelOf(rules, to) > levelOf(rules, from)
    ? [`${from} includes ${to}, which is in a higher level`]
    : [];
}

/** @param {Rules} rules @param {Include} include @returns {string[]} */
function checkConfinement(rules, { from, to }) {
  return [...rules.only]
    .filter(([confined]) => isWithin(to, confined) && !isWithin(from, confined))
    .filter(([, places]) => !places.some((place) => isWithin(from, place)))
    .map(([, places]) => `${from} includes ${to}, which is only for ${places.join(" and ")}`);
}

/** @param {string} root @returns {string[]} */
function check(root) {
  const rules = parseRules(
    fs.readFileSync(path.join(root, "tests/lint/include-order.txt"), "utf8"),
  );
  const files = [...rules.uses.keys()]
    .flatMap((top) =>
      fs.readdirSync(path.join(root, top), { recursive: true }).map((name) => `${top}/${name}`),
    )
    .filter((file) => /\.[ch]$/.test(file) && !file.includes("node_modules/"))
    .sort();
  const known = new Set(files);
  const includes = files.flatMap((file) => readIncludes(root, file));
  const ours = includes.filter(({ to }) => known.has(to));
  const unplaced = files.filter((file) => levelOf(rules, file) < 0);

  return [
    ...[...rules.only.keys()]
      .filter((confined) => !includes.some(({ to }) => isWithin(to, confined)))
      .map(
        (confined) =>
          `tests/lint/include-order.txt has a rule for ${confined}, which nothing includes`,
      ),
    ...checkFolderSizes(files),
    ...checkCycles(ours),
    ...new Set(
      unplaced.map((file) => `${path.dirname(file)}/ is not in tests/lint/include-order.txt`),
    ),
    ...includes
      .filter(({ from, to }) => to.startsWith(".") || known.has(path.join(path.dirname(from), to)))
      .map(({ from, to }) => `${from} includes ${to}: give its path from the top of the tree`),
    ...ours
      .filter(({ from }) => !unplaced.includes(from))
      .flatMap((include) => checkDirection(rules, include)),
    ...includes.flatMap((include) => checkConfinement(rules, include)),
  ];
}

const problems = check(process.argv[2] ?? ".");
problems.forEach((problem) => console.error(problem));
process.exitCode = problems.length > 0 ? 1 : 0;
