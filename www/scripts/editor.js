// The script editor: CodeMirror, with the server's check of the text as it is typed.

import { messageOf, send } from "../lib/api.js";
import { h, loadVendor, replace } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { debounced } from "../lib/timing.js";
import { button, serverText } from "../lib/widgets.js";
import { may } from "../state.js";

const QUIET_MS = 600;

export async function loadEditor() {
  await Promise.all(
    ["codemirror/lib/codemirror.js", "codemirror/lib/codemirror.css"].map(loadVendor),
  );
  await Promise.all(
    ["codemirror/mode/lua/lua.js", "codemirror/addon/edit/matchbrackets.js"].map(loadVendor),
  );
}

/**
 * @param {CodeMirror.Editor} editor
 * @param {number} line from 0
 * @param {string} message
 * @returns {() => void} removes the mark
 */
function markFault(editor, line, message) {
  const handle = editor.addLineClass(line, "background", "faulty");
  const note = editor.addLineWidget(line, h("div", { className: "fault" }, serverText(message)));
  return () => {
    note.clear();
    editor.removeLineClass(handle, "background", "faulty");
  };
}

/**
 * @param {object} parts
 * @param {HTMLElement} parts.place
 * @param {HTMLElement} parts.status
 * @param {string} parts.route
 * @param {string} parts.text
 * @param {() => void} parts.save
 * @param {(description: import("../lib/params.js").Protocol) => void} parts.onDescribed for a protocol
 * that a request may name, whenever its text has passed the check
 * @param {AbortSignal} parts.signal
 */
export function createEditor({ place, status, route, text, save, onDescribed, signal }) {
  const editor = CodeMirror(place, {
    value: text,
    mode: "lua",
    theme: "bandada",
    readOnly: !may("admin"),
    lineNumbers: true,
    lineWrapping: true,
    screenReaderLabel: t("The script's text"),
    // Tab still moves the focus, so that keyboard users can leave the editor.
    extraKeys: { Tab: false, "Shift-Tab": false, "Ctrl-S": save, "Cmd-S": save },
    ...{ matchBrackets: true },
  });
  let unmark = () => {};
  let markedText = "";

  /**
   * The mark stays until the text has changed and been checked again.
   * @param {number} line from 1; 0 only removes the last mark
   * @param {string} message
   */
  function markLine(line, message) {
    unmark();
    markedText = editor.getValue();
    unmark = line > 0 ? markFault(editor, line - 1, message) : () => {};
  }

  /** @param {number} line from 1 */
  function goToLine(line) {
    editor.setCursor(line - 1, 0);
    editor.focus();
  }

  async function check() {
    if (!may("admin")) {
      return;
    }
    const checked = editor.getValue();
    /** @type {{ ok: boolean, line?: number, message: string, description?: any }} */
    const { ok, line, message, description } = await send("POST", `${route}/check`, checked).catch(
      (failure) => ({ message: messageOf(failure) }),
    );
    if (signal.aborted || checked !== editor.getValue()) {
      return;
    }
    const at = Math.min(line ?? 0, editor.lineCount());
    if (!ok || checked !== markedText) {
      markLine(at, message);
    }
    if (description) {
      onDescribed(description);
    }
    status.className = ok ? "hint" : "problem";
    replace(
      status,
      ok ? `✓ ${t("No errors found.")}` : serverText(`${message} `),
      at > 0 && button(t("Go to line {line}", { line: at }), () => goToLine(at)),
    );
  }

  editor.on(
    "change",
    debounced(() => signal.aborted || check(), QUIET_MS),
  );
  editor.getScrollerElement().tabIndex = 0;
  check();
  return { editor, markLine, goToLine };
}
