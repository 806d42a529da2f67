// ESLint's recommended rules, for the JavaScript that the grader runs beside students' code.
"use strict";

module.exports = [require("@eslint/js").configs.recommended, { languageOptions: { globals: require("globals").node } }];
