import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { curly: "error", eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["www/**"],
    languageOptions: {
      globals: { ...globals.browser, L: "readonly", Dygraph: "readonly", CodeMirror: "readonly" },
    },
  },
  // Tests also hand functions to the browser.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
