// A reporter for Jest that prints nothing, so that a run's output is only what the tests and the student's code print.
"use strict";

module.exports = class SilentReporter {};
