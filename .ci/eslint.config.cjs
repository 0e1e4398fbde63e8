const globals = require("globals");

module.exports = [
  require("@eslint/js").configs.recommended,
  // The prelude runs in QuickJS, which has only the language's own names.
  { ignores: ["src/tools/script/prelude.js"], languageOptions: { globals: globals.node } },
];
