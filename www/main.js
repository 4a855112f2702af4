// The page's frame, and the choice of view from the address.

import { showFleetCommands } from "./commands.js";
import { get } from "./lib/api.js";
import { byId, h, replace, update } from "./lib/dom.js";
import { formatTime } from "./lib/format.js";
import { language, t } from "./lib/language.js";
import { failed, loading, select } from "./lib/widgets.js";
import { connect, may, now, state, watch } from "./state.js";

/**
 * @typedef {object} ViewContext
 * @property {HTMLElement} root the element that the view fills
 * @property {string[]} path what follows the view's name in the address
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal aborted when another view replaces this view
 */

const VIEWS = [
  { name: "live", title: t("Live"), load: () => import("./live/view.js") },
  { name: "missions", title: t("Missions"), load: () => import("./missions/view.js") },
  { name: "site", title: t("Site"), load: () => import("./site/view.js") },
  {
    name: "scripts",
    title: t("Scripts"),
    load: () => import("./scripts/view.js"),
  },
  { name: "fleet", title: t("Fleet"), load: () => import("./fleet/view.js") },
  { name: "account", title: t("Account"), load: () => import("./account/view.js") },
];

const RETRY_MS = 2000;

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let shown = new AbortController();

function readAddress() {
  const [path, query] = location.hash.split("?");
  const [, name, ...rest] = path.split("/");
  const view = VIEWS.find((each) => each.name === name) ?? VIEWS[0];
  return { view, path: rest, query: new URLSearchParams(query) };
}

async function showView() {
  const { view, path, query } = readAddress();
  const root = h("div", { className: `view ${view.name}` }, loading());

  shown.abort();
  const { signal } = (shown = new AbortController());
  document.title = `${view.title} · Bandada`;
  replace(byId("view"), root);
  showNavigation();
  try {
    const { default: show } = await view.load();
    signal.throwIfAborted();
    await show({ root, path, query, signal });
  } catch (failure) {
    // A browser remembers that a module failed to load, so only reloading the page tries again.
    replace(
      root,
      failed(failure, () => location.reload()),
    );
    let wasDown = false;
    watch(
      ["server"],
      () => {
        if (wasDown && state.isConnected) {
          location.reload();
        }
        wasDown = !state.isConnected;
      },
      signal,
    );
  }
}

function showNavigation() {
  const links = VIEWS.filter((view) => view.name !== "account").map((view) =>
    h(
      "a",
      { href: `#/${view.name}`, "aria-current": view === readAddress().view && "page" },
      view.title,
    ),
  );
  update(byId("navigation"), ...links);
}

function showServer() {
  const [part] = Object.entries(state.health?.parts ?? {}).filter(([, { ready }]) => !ready);
  const trouble =
    part && t("{part} has a problem: {problem}", { part: part[0], problem: part[1].problem ?? "" });
  const lost = `${t("The connection is lost, and what you see is old. Trying again…")} ${state.problem}`;

  update(byId("connection"), state.isConnected ? trouble : lost);
  update(byId("clock"), state.isSimulated && `${t("Simulated")} `, formatTime(now()));
  document.body.classList.toggle("disconnected", !state.isConnected);
  showNavigation();
}

function applyTheme() {
  const chosen = localStorage.getItem("bandada.theme");
  document.documentElement.dataset.theme = chosen || (prefersDark.matches ? "dark" : "light");
}

/**
 * Canvases read their colours when they are created, so the view is rebuilt. The site and account
 * views are not, because the user could lose work such as a half-drawn fence.
 */
function changeTheme() {
  applyTheme();
  if (state.health && !["site", "account"].includes(readAddress().view.name)) {
    showView();
  }
}

/**
 * @param {string} key
 * @param {string} label
 * @param {HTMLSelectElement} control
 * @param {() => void} apply
 */
function preference(key, label, control, apply) {
  control.ariaLabel = label;
  control.onchange = () => {
    localStorage.setItem(`bandada.${key}`, control.value);
    apply();
  };
  return control;
}

function showPreferences() {
  const themes = select(
    [
      ["", t("Auto")],
      ["light", t("Light")],
      ["dark", t("Dark")],
    ],
    localStorage.getItem("bandada.theme") ?? "",
  );
  const languages = select(
    [
      ["en", "English"],
      ["es", "Español"],
    ],
    language,
  );
  byId("preferences").append(
    preference("theme", t("Theme"), themes, changeTheme),
    preference("language", t("Language"), languages, () => location.reload()),
  );
}

async function start() {
  const account = h(
    "a",
    { href: "#/account", title: t("Account") },
    state.session.name ?? t("Account"),
  );

  byId("preferences").append(account);
  document.body.dataset.role = state.session.role;
  await connect();
  watch(["server"], showServer);
  showFleetCommands(byId("commands"));
  prefersDark.addEventListener("change", changeTheme);
  addEventListener("hashchange", () => {
    showView();
    byId("view").focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  showView();
}

async function enter() {
  try {
    state.session = await get("session");
  } catch (failure) {
    replace(
      byId("view"),
      failed(failure, () => location.reload()),
    );
    setTimeout(enter, RETRY_MS);
    return;
  }
  if (may("viewer") && !location.hash.startsWith("#/welcome/")) {
    await start();
  } else {
    (await import("./account/sign-in.js")).showSignIn(byId("view"));
  }
}

document.documentElement.lang = language;
byId("notices").ariaLabel = t("Notices");
byId("commands").hidden = true;
applyTheme();
showPreferences();
replace(byId("view"), loading());
readAddress()
  .view.load()
  .catch(() => {}); // only a preload; showView reports a failure
enter();
