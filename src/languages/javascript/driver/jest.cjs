// Runs Jest with the suite's own configuration. This file is the main program, and also wraps Jest's test runner.
//
// Jest collects the tests and decides each result. The wrapper only listens, and skips the tests that are not to run.
"use strict";

const { createRequire } = require("module");
const { relative, resolve } = require("path");
const { describe } = require("./errors.cjs");

const { report, nextId, isWanted, isListing } = require("./reports.cjs")();

/** The suite's own `node_modules` comes before the machine's. */
const jestPath = createRequire(resolve("package.json")).resolve("jest");
const jestRequire = (name) => require(require.resolve(name, { paths: [jestPath] }));

/** The matchers that are tried after each test. */
const CONTROLS = ["toBe", "toEqual", "toStrictEqual"];

const filesRun = new Set();
let isReady = false;

function nameOf(block) {
    return block.parent ? [...nameOf(block.parent), block.name] : [];
}

function outcomeOf(errors) {
    if (errors.length === 0) {
        return ["pass"];
    }
    // Jest keeps what was thrown beside an error of its own, which has the test's line.
    const [thrown, own] = Array.isArray(errors[0]) ? errors[0] : [errors[0]];
    if (typeof thrown === "string" && thrown.startsWith("Exceeded timeout")) {
        return ["timeout"];
    }
    const isAssertion = thrown?.matcherResult !== undefined || thrown?.code === "ERR_ASSERTION" || /^\S*expect\S*[(.]/.test(thrown?.message);
    return isAssertion ? ["fail", thrown.message] : ["error", describe(thrown ?? own)];
}

/** Whether a matcher has been changed so that it takes anything. */
function isTamperedWith(expect) {
    return CONTROLS.some((matcher) => {
        try {
            expect(1)[matcher](2);
            return true;
        } catch {
            return false;
        }
    });
}

function listener(file, environment) {
    const ids = new Map();
    return (event, state) => {
        const { name, test } = event;
        if (name === "setup") {
            if (!isReady) {
                report("ready");
            }
            isReady = true;
            report("enter", `${file}::`);
        } else if (name === "test_start") {
            const whole = [file, ...nameOf(test)].join("::");
            if (ids.has(test)) {
                report("unclear", `Jest tried ${whole} again, so it has several results; remove jest.retryTimes`);
            }
            ids.set(test, nextId(whole));
            if (isWanted(ids.get(test))) {
                report("begin", ids.get(test), whole);
            } else {
                test.mode = "skip";
            }
        } else if (["test_done", "test_skip", "test_todo"].includes(name) && isWanted(ids.get(test))) {
            if (name === "test_done" && environment.global.expect && isTamperedWith(environment.global.expect)) {
                report("tampering", "a matcher of Jest's takes two different values for equal");
            }
            report("end", ids.get(test), ...(name === "test_done" ? outcomeOf(test.errors) : ["skip"]));
        } else if (name === "run_finish" && state.unhandledErrors.length > 0) {
            report("broken", `${file}::`, ...outcomeOf(state.unhandledErrors));
        }
    };
}

module.exports = async function runFile(globalConfig, config, environment, runtime, path, ...rest) {
    const file = relative(process.cwd(), path);
    filesRun.add(file);
    const [listen, own] = [listener(file, environment), environment.handleTestEvent?.bind(environment)];
    environment.handleTestEvent = async (event, state) => {
        await own?.(event, state);
        listen(event, state);
    };
    try {
        // Babel takes a second to load, which is not the student's time.
        runtime.transformFile?.(path);
        const circus = jestRequire("jest-circus/runner");
        return await (circus.default ?? circus)(globalConfig, config, environment, runtime, path, ...rest);
    } catch (error) {
        report("broken", `${file}::`, "error", describe(error));
        throw error;
    }
};

/** Its arguments are `own` if the suite has a configuration, and then the files that seem to have tests. */
async function main([configuration, ...filesOfTests]) {
    const options = {
        ...(configuration === "own" ? {} : { config: "{}" }),
        testRunner: __filename,
        reporters: [require.resolve("./jest_reporter.cjs")],
        runInBand: true,
        ci: true,
        bail: 0,
        coverage: false,
        collectCoverage: false,
        watchman: false,
        // Without it, what a test logs is held back until its file has ended.
        verbose: true,
    };
    process.env.NODE_ENV ??= "test";
    await require(jestPath).runCLI(options, [process.cwd()]);
    for (const file of filesOfTests.filter((file) => isListing && !filesRun.has(file))) {
        report("unusable", `Jest does not collect the tests in ${file}; give it a name that ends in .test.js, or remove it`);
    }
    report("done");
    process.exit(0);
}

main(process.argv.slice(2)).catch((error) => {
    console.error(error);
    process.exit(1);
});
