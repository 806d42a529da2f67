// ESLint's recommended rules, for the JavaScript that runs beside students' code and for the pages' scripts.
"use strict";

const globals = require("globals");

module.exports = [
  require("@eslint/js").configs.recommended,
  { files: ["**/driver/**"], languageOptions: { globals: globals.node } },
  { ignores: ["**/driver/**"], languageOptions: { globals: globals.browser, sourceType: "script" } },
];
