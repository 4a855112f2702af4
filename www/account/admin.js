// Users, tokens and the audit log.

import { send } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { formatDateAndTime } from "../lib/format.js";
import { t } from "../lib/language.js";
import { pagedList } from "../lib/pages.js";
import { debounced } from "../lib/timing.js";
import * as ui from "../lib/widgets.js";
import { passwordInput } from "./sign-in.js";

/**
 * @typedef {{ userId: number, name: string, role: string, createdAt: number }} User
 * @typedef {{ droneId?: number, sensorIds?: number[], siteId?: number }} Scope
 * @typedef {Omit<User, "userId"> & Scope & { tokenId: number }} Token
 * @typedef {Record<"actor" | "address" | "action" | "detail" | "refusal", string> & { time: number }} Entry
 */

const PEOPLE = ["viewer", "operator", "admin"];

/** @returns {Record<string, string>} */
export function namesOfRoles() {
  return {
    viewer: t("viewer"),
    operator: t("operator"),
    admin: t("admin"),
    drone: t("drone"),
    site: t("site"),
  };
}

/** @param {string[]} roles */
function roleSelect(roles) {
  return Object.assign(ui.select(roles.map((role) => [role, namesOfRoles()[role]])), {
    name: "role",
  });
}

/**
 * @param {string} route
 * @param {string} name
 * @param {string} action
 * @param {() => void} reload
 */
function removeButton(route, name, action, reload) {
  async function onclick() {
    if (await ui.confirmed(`${action}: ${name}`, t("It stops working at once."), action)) {
      await send("DELETE", route).catch(ui.alarm);
      reload();
    }
  }
  return h("button", { "aria-label": `${action}: ${name}`, onclick }, action);
}

export function userSection() {
  const editor = h("div", {});

  /** @param {User} [user] */
  function edit(user) {
    const roles = Object.assign(roleSelect(PEOPLE), { value: user?.role ?? "viewer" });
    const password = Object.assign(passwordInput("password", "new-password"), { required: !user });
    const form = ui.form(
      async () => {
        await send(
          user ? "PATCH" : "POST",
          user ? `user/${user.userId}` : "user",
          ui.valuesOf(form),
        );
        ui.notify(t("Saved."));
        list.reload();
        edit();
      },
      ui.row(
        ui.field(
          t("Name"),
          h("input", { name: "name", required: true, autocomplete: "off", value: user?.name }),
        ),
        ui.field(t("Role"), roles),
        ui.field(user ? t("New password") : t("Password"), password),
        h("button", {}, user ? t("Save") : t("Add")),
        user && ui.button(t("Cancel"), () => edit()),
      ),
    );
    replace(editor, form);
    if (user) {
      roles.focus();
    }
  }
  /** @type {(user: User) => import("../lib/dom.js").Child[]} */
  const cellsOf = (user) => [
    user.name,
    namesOfRoles()[user.role],
    formatDateAndTime(user.createdAt),
    ui.row(
      h(
        "button",
        { "aria-label": `${t("Change")}: ${user.name}`, onclick: () => edit(user) },
        t("Change"),
      ),
      removeButton(`user/${user.userId}`, user.name, t("Delete"), list.reload),
    ),
  ];
  const list = pagedList(
    "user",
    (users) =>
      users.length > 0 &&
      ui.table(t("Users"), [t("Name"), t("Role"), t("Created"), t("Action")], users.map(cellsOf)),
    { isWhole: true },
  );

  edit();
  return ui.section(t("Users"), list.element, editor);
}

function tokenFields() {
  const roles = roleSelect([...PEOPLE, "drone", "site"]);
  const scope = h("div", { className: "row" });
  /** @type {(label: string, name: string, required?: boolean) => HTMLElement} */
  const id = (label, name, required = true) =>
    ui.field(label, ui.numberInput(name, { required, min: "1", step: "1" }));

  roles.onchange = () =>
    replace(
      scope,
      roles.value === "drone" && id(t("Drone id"), "droneId", false),
      roles.value === "drone" &&
        ui.field(t("Sensor ids"), h("input", { name: "sensorIds", pattern: "[0-9, ]*" })),
      roles.value === "site" && id(t("Site's number"), "siteId"),
    );
  const name = h("input", { name: "name", required: true, autocomplete: "off" });
  return ui.row(
    ui.field(t("Name"), name),
    ui.field(t("Role"), roles),
    scope,
    h("button", {}, t("Create")),
  );
}

export function tokenSection() {
  const shown = h("div", { role: "status" });

  /** @param {HTMLFormElement} form */
  async function create(form) {
    const { sensorIds, ...rest } = ui.valuesOf(form);
    const { name, token } = await send("POST", "token", {
      ...rest,
      sensorIds: sensorIds?.match(/\d+/g)?.map(Number),
    });
    const advice = t(
      "Copy it now: it is not shown again. At the broker, it is the password of {name}.",
      { name },
    );
    replace(
      shown,
      h("div", { className: "plan" }, h("code", { className: "secret" }, token), ui.hint(advice)),
    );
    list.reload();
  }
  /** @type {(token: Token) => import("../lib/dom.js").Child[]} */
  const cellsOf = ({ tokenId, name, role, droneId, sensorIds, siteId, createdAt }) => [
    name,
    [
      namesOfRoles()[role],
      droneId ?? siteId,
      sensorIds && `· ${t("Sensors")} ${sensorIds.join(", ")}`,
    ].join(" "),
    formatDateAndTime(createdAt),
    removeButton(`token/${tokenId}`, name, t("Revoke"), list.reload),
  ];
  const list = pagedList(
    "token",
    (tokens) =>
      tokens.length > 0
        ? ui.table(
            t("Tokens"),
            [t("Name"), t("Role"), t("Created"), t("Action")],
            tokens.map(cellsOf),
          )
        : ui.hint(t("None yet. Programs and drones sign in with these.")),
    { isWhole: true },
  );
  return ui.section(t("Tokens"), list.element, ui.form(create, tokenFields()), shown);
}

export function auditSection() {
  const search = h("input", { type: "search" });
  const filter = { q: "" };
  /** @param {Entry} entry */
  const cellsOf = ({ time, actor, address, action, detail, refusal }) => [
    formatDateAndTime(time),
    h("div", {}, actor, address && ui.hint(address)),
    h(
      "div",
      {},
      h("code", {}, action),
      detail && h("code", { className: "hint" }, detail),
      refusal && h("span", { className: "problem" }, `${t("Refused:")} `, ui.serverText(refusal)),
    ),
  ];
  const list = pagedList(
    "audit",
    (entries) =>
      entries.length > 0
        ? ui.table(t("Audit log"), [t("Time"), t("Who"), t("What")], entries.map(cellsOf))
        : ui.hint(t("Nothing is found.")),
    { filter },
  );

  search.oninput = debounced(() => {
    filter.q = search.value;
    list.rewind();
  }, 200);
  return ui.section(
    t("Audit log"),
    ui.row(ui.field(t("Search"), search), ui.button(t("Refresh"), list.rewind)),
    list.element,
  );
}
