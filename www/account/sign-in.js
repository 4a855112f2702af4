// What a visitor who is not signed in sees: the sign-in form, or the form for the first admin.

import { send } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";
import { state } from "../state.js";

/**
 * @param {string} name
 * @param {"current-password" | "new-password"} autocomplete
 */
export function passwordInput(name, autocomplete) {
  const minLength = autocomplete === "new-password" ? 10 : undefined;
  return h("input", { name, type: "password", required: true, autocomplete, minLength });
}

/** @param {string | undefined} code an invitation's code */
function signInForm(code) {
  const name = h("input", {
    name: "name",
    required: true,
    autocomplete: "username",
    autocapitalize: "none",
  });

  /** @param {HTMLFormElement} form */
  async function submit(form) {
    await send("POST", "session", { ...ui.valuesOf(form), code });
    if (code) {
      history.replaceState(null, "", "#/live");
    }
    location.reload();
  }
  return ui.form(
    submit,
    ui.field(t("Name"), name),
    ui.field(
      code ? t("Password, of ten characters or more") : t("Password"),
      passwordInput("password", code ? "new-password" : "current-password"),
    ),
    h("button", { className: "primary" }, code ? t("Create") : t("Sign in")),
  );
}

/** @param {HTMLElement} parent */
export function showSignIn(parent) {
  const [, code] = /^#\/welcome\/(\w+)/.exec(location.hash) ?? [];
  const { kind, name = "", hasAdmin } = state.session;
  const command = h("code", {}, "bandada user invite");
  const advice =
    !code &&
    !hasAdmin &&
    ui.hint(t("There is no admin yet. On the server, this prints a link that makes one:"), command);

  addEventListener("hashchange", () => location.reload());
  replace(
    parent,
    h(
      "div",
      { className: "sign-in" },
      h("h1", {}, code ? t("Create an admin") : t("Sign in")),
      ...(kind === "nginx" && !code
        ? [h("p", {}, t("{name} is in no group that has a role here. Ask an admin.", { name }))]
        : [advice, signInForm(code)]),
    ),
  );
  parent.querySelector("input")?.focus();
}
