// Reads manual control input from the keyboard, the on-screen controls and a gamepad.

import { h } from "../lib/dom.js";

/** @typedef {{ x: number, y: number, keys: string }} Move */

const DEAD_ZONE = 0.15;

/**
 * A vehicle drops the first moves after a stall, so these keys are sent until they have surely been
 * heard, but for no longer than this many milliseconds. A late take-off would be a surprise.
 * @type {Record<string, number>}
 */
const LASTING_MS = { L: 5000, R: 5000, T: 1000, M: 1000 };

/** These keys end the manual flight, so they are still wanted after a failed move. */
const ENDING_KEYS = ["L", "R"];

const KEY_CODE = /^(?:Key|Digit)(\w)$|^(Space)$/;

/** Keyed by button index in the standard layout. Take-off is Start, where no thumb rests. */
const GAMEPAD_KEYS = Object.entries({ 0: "M", 1: "L", 2: "1", 3: "2", 8: "R", 9: "T" });

/** @returns {{ x: number, y: number, keys: string[] }} */
function readGamepad() {
  const gamepad = navigator.getGamepads?.().find((each) => each?.mapping === "standard");
  if (!gamepad) {
    return { x: 0, y: 0, keys: [] };
  }
  const [turn, descent, x, back] = gamepad.axes.map((axis) =>
    Math.abs(axis) < DEAD_ZONE ? 0 : axis,
  );
  const pressed = GAMEPAD_KEYS.filter(([place]) => gamepad.buttons[Number(place)]?.pressed);
  const leaning = Object.entries({ E: turn, Q: -turn, C: descent, SPACE: -descent });
  return {
    x,
    y: -back,
    keys: [
      ...pressed.map(([, key]) => key),
      ...leaning.filter(([, lean]) => lean > 0.5).map(([key]) => key),
    ],
  };
}

/** @param {number} value */
function clampToUnit(value) {
  return Math.max(-1, Math.min(1, value));
}

/** @param {() => void} onChange */
export function createControls(onChange) {
  /** @type {Set<string>} */
  const held = new Set();
  /** @type {Map<string, number>} each key that has gone down, and until when it counts as down */
  const tapped = new Map();
  const knob = h("span", {});
  let stick = { x: 0, y: 0 };

  /** @param {string} key is sent in the next move, even if it is released before then */
  function tap(key) {
    tapped.set(key, performance.now() + (LASTING_MS[key] ?? 0));
    onChange();
  }

  /**
   * @param {string} key
   * @param {boolean} isDown
   */
  function setKey(key, isDown) {
    if (isDown) {
      held.add(key);
      tap(key);
    } else {
      held.delete(key);
    }
    onChange();
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  function setStick(x, y) {
    stick = { x: clampToUnit(x), y: clampToUnit(y) };
    knob.style.translate = `${100 * stick.x}% ${-100 * stick.y}%`;
  }

  function releaseAll() {
    held.clear();
    [...tapped.keys()].forEach((key) => ENDING_KEYS.includes(key) || tapped.delete(key));
    setStick(0, 0);
    onChange();
  }

  /** @param {PointerEvent} event */
  function drag({ currentTarget, pointerId, clientX, clientY, type }) {
    const element = /** @type {HTMLElement} */ (currentTarget);
    if (type === "pointerdown") {
      element.setPointerCapture(pointerId);
    }
    if (element.hasPointerCapture(pointerId)) {
      const { left, top, width, height } = element.getBoundingClientRect();
      setStick((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
    }
  }

  /**
   * Uses physical key positions, so that the controls are the same on every keyboard layout.
   * @param {KeyboardEvent} event
   */
  function onKey(event) {
    const [, letter, space] = KEY_CODE.exec(event.code) ?? [];
    const isDown = event.type === "keydown";
    if (event.ctrlKey || event.metaKey || event.altKey) {
      releaseAll();
    } else if (letter || space) {
      event.preventDefault();
      if (!event.repeat) {
        setKey(letter ?? "SPACE", isDown);
      }
    }
  }

  const stickElement = h(
    "div",
    { className: "stick", onpointerdown: drag, onpointermove: drag },
    knob,
  );
  stickElement.addEventListener("lostpointercapture", () => setStick(0, 0));

  return {
    stickElement,
    onKey,
    releaseAll,

    tap,

    /** @param {Move} move has reached the vehicle, so its tapped keys need not be sent again */
    noteHeard({ keys }) {
      keys.split("|").forEach((key) => key in LASTING_MS && tapped.delete(key));
    },

    /**
     * An on-screen button, whose key is down for as long as the button is touched.
     * @param {string} key
     * @param {string} label
     */
    button(key, label) {
      const element = h("button", { type: "button", "aria-keyshortcuts": key }, label);
      element.addEventListener("pointerdown", ({ pointerId }) => {
        element.setPointerCapture(pointerId);
        setKey(key, true);
      });
      element.addEventListener("lostpointercapture", () => setKey(key, false));
      element.addEventListener("click", ({ detail }) => detail === 0 && tap(key));
      return element;
    },

    /** @returns {Move} */
    read() {
      const gamepad = document.hasFocus() ? readGamepad() : { x: 0, y: 0, keys: [] };
      const keys = new Set([...held, ...gamepad.keys]);
      for (const [key, until] of tapped) {
        const isOver = until <= performance.now();
        if (isOver) {
          tapped.delete(key);
        }
        if (!isOver || !(key in LASTING_MS)) {
          keys.add(key);
        }
      }
      return {
        x: clampToUnit(stick.x + gamepad.x),
        y: clampToUnit(stick.y + gamepad.y),
        keys: [...keys].join("|"),
      };
    },
  };
}
