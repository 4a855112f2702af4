// The pieces that the views are made of.

import { messageOf } from "./api.js";
import { byId, h, replace } from "./dom.js";
import { t } from "./language.js";

/** @import { Child } from "./dom.js" */

const NOTICE_MS = 7000;

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {string} [className] "primary" or "danger"
 */
export function button(label, onclick, className) {
  return h("button", { type: "button", className, onclick }, label);
}

/**
 * @param {string} title
 * @param {...Child} children
 */
export function section(title, ...children) {
  return h("section", {}, h("h2", {}, title), ...children);
}

/** @param {...Child} children */
export function row(...children) {
  return h("div", { className: "row" }, ...children);
}

/** @param {...Child} children */
export function hint(...children) {
  return h("p", { className: "hint" }, ...children);
}

/**
 * Marks text from the server, which is always in English.
 * @param {string} text
 */
export function serverText(text) {
  return h("span", { lang: "en" }, text);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", { className: "field" }, h("span", {}, label), control);
}

/**
 * @param {string} name
 * @param {Partial<HTMLInputElement>} [properties]
 */
export function numberInput(name, properties) {
  return h("input", { name, type: "number", step: "any", ...properties });
}

/**
 * @param {[value: string, label: string][]} options
 * @param {string} [chosen]
 */
export function select(options, chosen) {
  const items = options.map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  return h("select", {}, ...items);
}

/**
 * The values of a form's named controls, leaving out the empty controls.
 * @param {HTMLFormElement} form
 * @returns {Record<string, any>}
 */
export function valuesOf(form) {
  /** @type {Record<string, (text: string) => unknown>} */
  const readers = { number: Number, password: String };
  const controls = /** @type {HTMLInputElement[]} */ ([...form.elements]);
  return Object.fromEntries(
    controls
      .filter(({ name, value }) => name && value.trim())
      .map(({ name, type, value }) => [name, readers[type]?.(value) ?? value.trim()]),
  );
}

/**
 * @param {string} label for screen readers
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(label, headings, rows) {
  const head = h("tr", {}, ...headings.map((heading) => h("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell))));
  return h(
    "div",
    { className: "table", role: "group", tabIndex: 0, "aria-label": label },
    h("table", {}, h("thead", {}, head), h("tbody", {}, ...body)),
  );
}

/** A line that shows an action's failure, and announces it to screen readers. */
export function problemLine() {
  return h("p", { className: "problem", role: "alert" });
}

/**
 * @template Result
 * @param {HTMLElement} problem
 * @param {() => Promise<Result>} action
 */
export async function attempt(problem, action) {
  replace(problem);
  try {
    return await action();
  } catch (failure) {
    replace(problem, messageOf(failure));
  }
}

/**
 * A form that cannot be submitted again while a submission is in progress.
 * @param {(form: HTMLFormElement) => Promise<unknown>} submit
 * @param {...Child} children
 */
export function form(submit, ...children) {
  const problem = problemLine();
  const element = h("form", {}, ...children, problem);
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy !== "true") {
      element.ariaBusy = "true";
      await attempt(problem, () => submit(element));
      element.ariaBusy = "false";
    }
  };
  return element;
}

/** A request that is sent twice with the same key is flown once. */
export function newIdempotencyKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * @param {unknown} failure
 * @param {() => unknown} retry
 */
export function failed(failure, retry) {
  const message = h("p", { className: "problem", role: "alert" }, messageOf(failure));
  return h("div", { className: "empty" }, message, button(t("Try again"), retry));
}

export function loading() {
  return h("p", { className: "empty", role: "status" }, t("Loading…"));
}

/** @param {...Child} children */
export function notify(...children) {
  const notice = h("p", {}, ...children);
  byId("notices").querySelector("p:not(.alarm)")?.remove();
  byId("notices").append(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
  return notice;
}

/**
 * Shows a failure that belongs to no form. The notice stays until the user closes it.
 * @param {unknown} failure
 */
export function alarm(failure) {
  const notice = h("p", { className: "alarm", role: "alert" }, messageOf(failure));
  notice.append(button(t("Close"), () => notice.remove()));
  byId("notices").append(notice);
}

/**
 * @param {string} question
 * @param {string} consequence
 * @param {string} action
 * @returns {Promise<boolean>}
 */
export function confirmed(question, consequence, action) {
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { role: "alertdialog", "aria-label": question },
    h("h2", {}, question),
    h("p", {}, consequence),
    row(
      button(t("Cancel"), () => dialog.close()),
      button(action, () => dialog.close("yes"), "danger"),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/**
 * A button that chooses a file. A file may also be dropped on `dropZone`.
 * @param {string} label
 * @param {HTMLElement} dropZone
 * @param {(...files: File[]) => void} take
 * @param {boolean} [multiple] whether several files may be chosen together
 */
export function filePicker(label, dropZone, take, multiple = false) {
  const picker = h("input", { type: "file", multiple });
  const offer = (/** @type {FileList | null | undefined} */ files) =>
    files?.length && take(...Array.from(files).slice(0, multiple ? Infinity : 1));

  picker.onchange = () => {
    offer(picker.files);
    picker.value = ""; // so that a corrected file of the same name counts as a change
  };
  dropZone.ondragover = (event) => {
    event.preventDefault();
    dropZone.classList.add("dropping");
  };
  dropZone.ondragleave = () => dropZone.classList.remove("dropping");
  dropZone.ondrop = (event) => {
    event.preventDefault();
    dropZone.classList.remove("dropping");
    offer(event.dataTransfer?.files);
  };
  return h("label", { className: "button picker" }, label, picker);
}
