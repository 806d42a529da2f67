// Loaded before a student's program. It reports an uncaught error in the form that the grader reads.
"use strict";

const { writeSync } = require("fs");
const { describe } = require("./errors.cjs");

process.on("uncaughtExceptionMonitor", (error) => {
    if (process.listenerCount("uncaughtException") === 0) {
        writeSync(2, `\n[crash]\n${describe(error)}\n`);
        process.exit(1);
    }
});
