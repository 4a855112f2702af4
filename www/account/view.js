// The user's own account and, for an admin, everybody's accounts.

import { send } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { t } from "../lib/language.js";
import * as ui from "../lib/widgets.js";
import { may, state } from "../state.js";
import { auditSection, namesOfRoles, tokenSection, userSection } from "./admin.js";
import { passwordInput } from "./sign-in.js";

function passwordForm() {
  return ui.form(
    async (form) => {
      await send("PUT", "session/password", ui.valuesOf(form));
      form.reset();
      ui.notify(t("Changed. Your other browsers are signed out."));
    },
    ui.row(
      ui.field(t("Present password"), passwordInput("password", "current-password")),
      ui.field(t("New password"), passwordInput("newPassword", "new-password")),
      h("button", {}, t("Change")),
    ),
  );
}

/** @param {import("../main.js").ViewContext} context */
export default function show({ root }) {
  const { kind, name = "", role } = state.session;
  const signOut = () => send("DELETE", "session").then(() => location.reload(), ui.alarm);
  const who =
    kind === "local"
      ? t("This server runs with --no-auth: everybody on its machine is an admin.")
      : t("You are {name}, with the role {role}.", { name, role: namesOfRoles()[role] });

  root.classList.add("page");
  replace(
    root,
    h(
      "div",
      { className: "spread" },
      h("h1", {}, t("Account")),
      kind === "user" && ui.button(t("Sign out"), signOut),
    ),
    h("p", {}, who),
    kind === "user" && passwordForm(),
    ...(may("admin") ? [userSection(), tokenSection(), auditSection()] : []),
  );
}
