// The view for editing the server's Lua scripts.

import { get, send } from "../lib/api.js";
import { h, replace, update } from "../lib/dom.js";
import { formatDateAndTime } from "../lib/format.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";
import { hasGround, may } from "../state.js";
import { dryRunSection } from "./dry-run.js";
import { createEditor, loadEditor } from "./editor.js";
import { skyTrialSection } from "./sky-trial.js";
import { templateOf } from "./templates.js";
import { trialSection } from "./trial.js";

/** @typedef {{ kind: string, name: string, own: boolean, shipped: boolean }} Script */

/** @type {Map<string, string>} Unsaved texts by route, which outlast a look at another view. */
const drafts = new Map();

addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());

/** @param {string} kind Without a ground, only the models and their libraries ever run. */
function isInUse(kind) {
  return hasGround() || kind === "models" || kind === "lib";
}

/**
 * @param {Script[]} scripts
 * @param {string} route the route of the open script
 */
function scriptList(scripts, route) {
  const kinds = {
    assign: t("Assignment policies"),
    models: t("Models of the field"),
    protocols: t("Flight protocols"),
    sensors: t("Sensor drivers"),
    lib: t("Libraries"),
  };
  const inUse = Object.entries(kinds).filter(([kind]) => isInUse(kind));
  return inUse.flatMap(([wanted, title]) => [
    h("h2", {}, title),
    h(
      "ul",
      {},
      ...scripts
        .filter(({ kind }) => kind === wanted)
        .map(({ kind, name, own }) => {
          const mine = `script/${kind}/${name}`;
          const mark = drafts.has(mine) ? t("unsaved") : own && t("yours");
          const link = h(
            "a",
            { href: `#/scripts/${kind}/${name}`, "aria-current": mine === route && "page" },
            name,
            mark && h("span", { className: "badge" }, mark),
          );
          return h("li", {}, link);
        }),
    ),
  ]);
}

/**
 * @param {string} kind
 * @param {string} label
 */
function newScriptForm(kind, label) {
  const name = h("input", {
    required: true,
    pattern: "[A-Za-z0-9_\\-]+",
    maxLength: 64,
    title: t("Letters, digits, - and _"),
  });
  return ui.form(
    async () => (location.hash = `#/scripts/${kind}/${name.value}`),
    ui.row(ui.field(label, name), h("button", {}, t("Create"))),
  );
}

/**
 * @param {HTMLElement} parent
 * @param {string} route
 * @param {(text: string) => void} load
 */
async function showVersions(parent, route, load) {
  /** @type {{ versions: { time: number, text: string }[], shipped?: string }} */
  const { versions, shipped } = await get(`${route}/version`);
  const entries = [
    ...versions.map(({ time, text }, index) => ({
      label: `${versions.length - index} · ${formatDateAndTime(time)}`,
      text,
    })),
    ...(shipped ? [{ label: t("As shipped"), text: shipped }] : []),
  ];
  const rows = entries.map(({ label, text }) => [
    label,
    text.trimEnd().split("\n").length,
    h("button", { "aria-label": `${t("Open")}: ${label}`, onclick: () => load(text) }, t("Open")),
  ]);
  update(
    parent,
    rows.length > 0 && ui.table(t("Versions"), [t("Version"), t("Lines"), t("Go back")], rows),
    ui.hint(t("The last 50 are kept. Open one, and save, to go back to it.")),
  );
}

/**
 * A policy that is written for one site may fail on the check's sample site, so the admin decides
 * whether to save it.
 * @param {string} route
 * @param {string} text
 */
async function isWorthSaving(route, text) {
  const { ok, message } = await send("POST", `${route}/check`, text);
  return ok || ui.confirmed(t("It fails its check. Save it anyway?"), message, t("Save"));
}

/** @param {string} kind */
function reachOf(kind) {
  if (kind === "models") {
    return t(
      "The server uses the model that its setting field-model names, as soon as it is saved.",
    );
  }
  return kind === "assign"
    ? t("Once saved, this policy is used from the next plan on.")
    : t("Once saved, this script goes to the vehicles, which use it from their next order on.");
}

/** @param {import("../main.js").ViewContext} context */
export default async function show({ root, path, signal }) {
  const first = hasGround() ? ["assign", "fastest"] : ["models", "kriging"];
  const [kind = first[0], name = first[1]] = path.filter(Boolean).map(encodeURIComponent);
  const route = `script/${kind}/${name}`;
  /** @type {[{ scripts: Script[] }, unknown]} */
  let [{ scripts }] = await Promise.all([get("script"), loadEditor()]);
  const stored = () => scripts.find((each) => each.kind === kind && each.name === name);
  const template = stored() ? "" : await templateOf(kind);
  let savedText = stored() ? (await get(route)).text : undefined;
  const [list, versions, place] = [
    h("nav", { "aria-label": t("Scripts") }),
    h("div", {}),
    h("div", { className: "editor" }),
  ];
  const [status, actions, problem] = [h("p", { role: "status" }), ui.row(), ui.problemLine()];
  const trial = h("div", {});
  const skyTrial = skyTrialSection(signal);
  const creators = [
    isInUse("assign") && newScriptForm("assign", t("New policy")),
    newScriptForm("models", t("New model")),
    isInUse("protocols") && newScriptForm("protocols", t("New protocol")),
    ui.hint(t("Letters, digits, - and _")),
  ];

  signal.throwIfAborted();
  replace(
    root,
    h("div", { className: "script-list" }, list, ...(may("admin") ? creators : [])),
    h(
      "div",
      { className: "script" },
      h("div", { className: "spread" }, h("h1", {}, `${kind}/${name}.lua`), actions),
      ui.hint(may("admin") ? reachOf(kind) : t("Only an admin changes scripts.")),
      problem,
      place,
      status,
      trial,
      ui.section(t("Versions"), versions),
    ),
  );
  const dryRun = dryRunSection({
    name,
    textOf: () => editor.getValue(),
    markLine: (line, message) => markLine(line, message),
    goToLine: (line) => goToLine(line),
    signal,
  });
  const { editor, markLine, goToLine } = createEditor({
    place,
    status,
    route,
    text: drafts.get(route) ?? savedText ?? template,
    signal,
    save: () => change("PUT"),
    onDescribed: dryRun.offer,
  });

  function showState() {
    const isSaved = editor.getValue() === savedText?.replaceAll("\r\n", "\n");
    if (isSaved || !may("admin")) {
      drafts.delete(route);
    } else {
      drafts.set(route, editor.getValue());
    }
    const drafted = [...drafts].map(([each, text]) => {
      const [, kind, name] = each.split("/");
      return { kind, name, text, own: false, shipped: false };
    });
    const unstored = drafted.filter(
      (draft) => !scripts.some((each) => each.kind === draft.kind && each.name === draft.name),
    );
    update(list, ...scriptList([...scripts, ...unstored], route));
    skyTrial.offer([...drafted, ...scripts]);
    update(
      actions,
      h(
        "button",
        { className: "primary", disabled: isSaved, onclick: () => change("PUT") },
        t("Save"),
      ),
      h("button", { disabled: isSaved, onclick: discard }, t("Discard changes")),
      stored()?.own && ui.button(t("Delete"), remove, "danger"),
    );
  }
  function discard() {
    editor.setValue(savedText ?? "");
    if (savedText === undefined) {
      drafts.delete(route);
      location.hash = "#/scripts";
    }
  }
  /** @param {"PUT" | "DELETE"} method */
  async function change(method) {
    await ui.attempt(problem, async () => {
      if (method === "PUT" && !(await isWorthSaving(route, editor.getValue()))) {
        return;
      }
      await send(method, route, method === "PUT" ? editor.getValue() : undefined);
      ({ scripts } = await get("script"));
      savedText = stored() && (await get(route)).text;
      ui.notify(method === "PUT" ? t("Saved.") : t("Deleted."));
      (method === "DELETE" ? discard : showState)();
      await showVersions(versions, route, load);
    });
  }
  async function remove() {
    const risk = stored()?.shipped
      ? t("The shipped one takes its place.")
      : t("Requests can no longer name it.");
    if (await ui.confirmed(t("Delete {name}?", { name: `${name}.lua` }), risk, t("Delete"))) {
      await change("DELETE");
    }
  }
  /** @param {string} text */
  function load(text) {
    editor.setValue(text);
    editor.focus();
  }

  editor.on("change", showState);
  showState();
  actions.hidden = !may("admin");
  if (kind === "assign" && may("admin")) {
    const policies = scripts.filter((each) => each.kind === kind).map((each) => each.name);
    trial.append(trialSection({ name, policies, textOf: () => editor.getValue(), signal }));
  } else if (kind === "protocols") {
    trial.append(dryRun.element);
  }
  if (["assign", "models"].includes(kind) && may("admin")) {
    trial.append(skyTrial.element);
  }
  await ui.attempt(problem, () => showVersions(versions, route, load));
}
