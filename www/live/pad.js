// The on-screen pad for manual control. While it is open, the ground stays connected to the
// vehicle.

import { messageOf, ApiError, send } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { nameOfDrone } from "../lib/format.js";
import { t } from "../lib/language.js";
import { button, confirmed, hint, serverText } from "../lib/widgets.js";
import { createControls } from "./controls.js";

/** @import { Drone } from "../types.js" */

const MOVE_PERIOD_MS = 100;
const SHORTEST_PERIOD_MS = 30;
const RETRY_MS = 1000;

/** A vehicle counts 500 ms without a move as a stall, and then drops the moves of 150 ms. */
const STALL_MS = 500;
const SETTLING_MS = 300;

const SHOWN_ALERTS = 3;

/** @param {ReturnType<typeof createControls>} controls */
function buttonsOf(controls) {
  async function takeOff() {
    if (
      await confirmed(
        t("Take off"),
        t("The motors may start at once. Check that everybody is clear."),
        t("Take off"),
      )
    ) {
      controls.tap("T");
    }
  }
  const labels = {
    Q: t("Turn left"),
    SPACE: t("Up"),
    E: t("Turn right"),
    1: t("Relay"),
    C: t("Down"),
    2: t("Servo"),
    M: t("Measure"),
    L: t("Land here"),
    R: t("Give back"),
  };
  const places = /** @type {const} */ (["Q", "SPACE", "E", "1", "C", "2", "M", "L", "R"]);
  return [
    ...places.map((key) => controls.button(key, labels[key])),
    button(t("Take off"), takeOff, "primary"),
  ];
}

/**
 * @param {HTMLElement} parent
 * @param {Drone} drone
 * @param {AbortController} session aborted when the pad is closed
 */
function openPad(parent, drone, session) {
  const driver = String(Math.random());
  const title = t("Driving {name}", { name: nameOfDrone(drone) });
  const status = h("p", { role: "status" }, t("Connecting…"));
  const alerts = h("div", { role: "log" });
  let wake = () => {};
  let sentAt = -Infinity;
  let unsteadyAt = 0;
  const controls = createControls(() => setTimeout(wake, SHORTEST_PERIOD_MS));

  /** @param {string} text */
  function say(text) {
    if (status.textContent !== text) {
      status.textContent = text;
    }
  }

  /** Sends one move, and returns how long to wait before the next. */
  async function move() {
    const input = controls.read();
    const previousAt = sentAt;
    sentAt = performance.now();
    try {
      const answer = await send("POST", `drone/${drone.droneId}/move`, { ...input, driver });
      if (!answer.connected || performance.now() - previousAt >= STALL_MS) {
        unsteadyAt = performance.now();
      } else if (sentAt - unsteadyAt >= SETTLING_MS) {
        controls.noteHeard(input);
      }
      say(answer.connected ? t("Connected. A stick or a key takes control.") : t("Connecting…"));
      for (const alert of answer.alerts) {
        alerts.append(h("p", {}, serverText(alert)));
      }
      [...alerts.children].slice(0, -SHOWN_ALERTS).forEach((old) => old.remove());
      return MOVE_PERIOD_MS;
    } catch (failure) {
      say(messageOf(failure));
      unsteadyAt = performance.now();
      controls.releaseAll();
      return failure instanceof ApiError && failure.status >= 500 ? MOVE_PERIOD_MS : RETRY_MS;
    }
  }

  /** Sends one move at a time, so that moves cannot arrive out of order. */
  async function drive() {
    while (!session.signal.aborted) {
      const restMs = document.hidden ? RETRY_MS : await move();
      await new Promise((resolve) => {
        wake = () => restMs === MOVE_PERIOD_MS && resolve(undefined);
        setTimeout(resolve, restMs);
      });
    }
  }

  const surface = h(
    "div",
    {
      className: "control-pad",
      role: "application",
      tabIndex: 0,
      "aria-label": title,
      onkeydown: controls.onKey,
      onkeyup: controls.onKey,
    },
    controls.stickElement,
    h("div", {}, ...buttonsOf(controls)),
  );
  surface.addEventListener("focusout", ({ relatedTarget }) => {
    if (!(relatedTarget instanceof Node && surface.contains(relatedTarget))) {
      controls.releaseAll();
    }
  });
  replace(
    parent,
    h(
      "section",
      {},
      h(
        "div",
        { className: "spread" },
        h("h2", {}, title),
        button(t("Close"), () => session.abort()),
      ),
      surface,
      hint(
        t(
          "While the pad is outlined: W A S D move, Space and C climb and descend, Q and E turn, T takes off, L lands, M measures, R gives it back.",
        ),
      ),
      status,
      alerts,
    ),
  );
  session.signal.addEventListener("abort", () => replace(parent));
  surface.focus();
  drive();
}

/**
 * @param {HTMLElement} parent
 * @param {AbortSignal} signal
 * @returns {(drone: Drone) => void} opens the pad for that vehicle, in place of any other
 */
export function padOpener(parent, signal) {
  let session = new AbortController();

  signal.addEventListener("abort", () => session.abort());
  return (drone) => {
    session.abort();
    session = new AbortController();
    openPad(parent, drone, session);
  };
}
