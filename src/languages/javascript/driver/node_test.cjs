// Runs one file of node:test's tests. This file is the main program, and also the framework's reporter.
//
// The framework decides each result. A hook before each test waits until the reporter has seen all that came before,
// so that a test which never ends loses no other test's result. A subtest counts as a part of its test.
"use strict";

const assert = require("assert");
const { resolve } = require("path");
const { PassThrough } = require("stream");
const { pathToFileURL } = require("url");
const { describe } = require("./errors.cjs");

const { report, nextId, isWanted } = require("./reports.cjs")();
const wait = setImmediate;

/** The groups and the test that have started and not ended, the outermost first. */
const path = [];
/** The test that is running, with its depth in `path` and the first error of its subtests. */
let running;
let hasLoadFailed = false;

const nameAt = (depth) => path.slice(0, depth + 1).join("::");

const assertions = () => [assert, assert.strict].flatMap((own) => Object.values(own));
const realAssertions = assertions();

function begin(depth, name) {
    running = { id: nextId(name), depth };
    running.isWanted = isWanted(running.id);
    if (running.isWanted) {
        report("begin", running.id, name);
    }
}

function outcomeOf(data, subtestError) {
    const failure = data.details.error;
    if (data.skip || data.todo) {
        return ["skip"];
    } else if (!failure) {
        return ["pass"];
    } else if (failure.failureType === "testTimeoutFailure") {
        return ["timeout"];
    }
    const cause = subtestError ?? failure.cause ?? failure;
    return [cause?.code === "ERR_ASSERTION" ? "fail" : "error", describe(cause)];
}

function end(data) {
    const { name, nesting, details } = data;
    if (running && nesting > running.depth) {
        running.error ??= details.error?.cause;
        return;
    }
    path[nesting] = name;
    if (details.type === "suite") {
        if (details.error && details.error.failureType !== "subtestsFailed") {
            report("broken", `${nameAt(nesting)}::`, ...outcomeOf(data));
        }
        return;
    }
    // A test that is skipped, or whose group has failed, has had no hook.
    if (!running) {
        begin(nesting, nameAt(nesting));
    }
    if (running.isWanted) {
        if (assertions().some((own, index) => own !== realAssertions[index])) {
            report("tampering", "it replaces a function of node:assert");
        }
        report("end", running.id, ...outcomeOf(data, running.error));
    }
    running = undefined;
}

module.exports = async function* reporter(events) {
    for await (const { type, data } of events) {
        if (type === "test:dequeue" && !(running && data.nesting > running.depth)) {
            path.splice(data.nesting, Infinity, data.name);
            if (running) {
                report("unusable", `${process.argv[2]} runs tests at the same time, so that none can be timed; remove \`concurrency\``);
            }
        } else if ((type === "test:pass" || type === "test:fail") && !hasLoadFailed) {
            end(data);
        }
    }
    report("done");
    yield "";
    // A timer or a socket that the code has left open would keep the process alive.
    process.exit(0);
};

async function beforeEachTest() {
    await new Promise((done) => wait(() => wait(done)));
    if (!running) {
        begin(path.length - 1, nameAt(path.length - 1));
    }
    if (!running.isWanted) {
        throw new Error("this test is not to run");
    }
}

async function main() {
    // Under `node --test`, standard input stays open, so code that waits for its end never gets there.
    Object.defineProperty(process, "stdin", { value: new PassThrough() });
    require("node:test").beforeEach(beforeEachTest);
    await new Promise((done) => wait(done));
    report("ready");
    try {
        await import(pathToFileURL(resolve(process.argv[2])));
    } catch (error) {
        hasLoadFailed = true;
        report("broken", "", "error", describe(error));
        report("done");
        process.exit(0);
    }
}

main();
