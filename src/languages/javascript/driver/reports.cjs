// Reads the plan of a run, and reports each test to the grader. src/build/suite/events.rs describes both.
"use strict";

const { fstatSync, readFileSync, writeSync } = require("fs");

const ESCAPES = { "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r" };
const escaped = (field) => String(field).replace(/[\\\t\n\r]/g, (letter) => ESCAPES[letter]);

const [secret, extent, ...ids] = readFileSync(0, "utf8").split("\n");
const wanted = new Set(ids);
const counts = new Map();

function report(word, ...fields) {
    const line = Buffer.from(`${[secret, word, fstatSync(2).size, ...fields.map(escaped)].join("\t")}\n`);
    for (let written = 0; written < line.length; ) {
        written += writeSync(3, line, written);
    }
}

/** The id of the next test with this name. Tests may share a name, and are then told apart by their order. */
function nextId(name) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return `${name}\x1e${counts.get(name)}`;
}

let taken = false;

/** Only the harness may report, so a second caller, such as the student's code, gets nothing. */
module.exports = function takeReporter() {
    if (taken) {
        return undefined;
    }
    taken = true;
    return { report, nextId, isListing: extent === "all", isWanted: (id) => extent === "all" || wanted.has(escaped(id)) };
};
