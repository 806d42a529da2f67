// Puts a thrown value into words: its class and message, and then the lines that it passed through.
"use strict";

const { inspect } = require("util");

const MOST_PLACES = 8;
const PLACE = /([^/\\\s():]+\.[cm]?[jt]sx?):(\d+)/;

/** The places in a stack trace that lie outside Node.js, installed packages and the grader's own files. */
function placesIn(stack) {
    const isForeign = (line) => /node_modules|\/nodejs\/|node:/.test(line) || line.includes(__dirname);
    // A syntax error has its place before its message.
    const lines = stack.split("\n").filter((line, index) => /^\s+at /.test(line) || (index === 0 && /^\S+:\d+$/.test(line)));
    const places = lines.filter((line) => !isForeign(line)).map((line) => PLACE.exec(line));
    return [...new Set(places.filter(Boolean).map(([place]) => `at ${decodeURI(place.replaceAll(/%(?![0-9A-F]{2})/g, "%25"))}`))];
}

function describe(error) {
    if (typeof error?.message !== "string") {
        return `Error: ${inspect(error)} was thrown`;
    }
    const [first, ...rest] = error.message.trim().split("\n");
    const places = placesIn(String(error.stack)).slice(0, MOST_PLACES);
    // Babel names the file of a syntax error only in its message.
    const babel = /^(?:\S*\/)?([^/\s]+): (.*) \((\d+):\d+\):?$/.exec(first);
    if (babel && error.name === "SyntaxError") {
        return `SyntaxError: ${babel[2]}\nat ${babel[1]}:${babel[3]}`;
    }
    const isSyntax = error.name === "SyntaxError";
    return [`${error.name}: ${first}`, ...(isSyntax ? [...places, ...rest] : [...rest, ...places])].join("\n");
}

module.exports = { describe };
