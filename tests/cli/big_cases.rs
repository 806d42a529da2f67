//! Large cases take little memory, are parsed once, and are refused past a limit.

use std::fs;

use crate::{
    run::support::{assert_case, grade},
    workspace::{Workspace, cases, needs, verdicts},
};

const MANIFEST: &str = r#"time_limit = 10
[interface]
class = "Sums"
methods = ["void add(int n)", "long total()", "int[] twice(int[] all)"]
"#;
const SUMS: &str = r#"#include <vector>
struct Sums {
    long long sum = 0;
    void add(int n) { sum += n; }
    long long total() { return sum + (sum == SLIP); }
    std::vector<int> twice(std::vector<int> all) {
        for (int &n : all) n += n + (n == -(SLIP));
        return all;
    }
};
"#;

fn with_sums(slip: i64) -> Workspace {
    let workspace = Workspace::new();
    workspace
        .write("problems/sums/problem.toml", MANIFEST)
        .write("Sums.cpp", SUMS.replace("SLIP", &slip.to_string()));
    workspace
}

/// The input and the answer, with so many lines or items.
fn many_calls(count: usize) -> [String; 2] {
    let totals = (1..=count).map(|total| format!("{total}\n"));
    ["add 1\ntotal\n".repeat(count), totals.collect()]
}

fn one_long_call(count: usize) -> [String; 2] {
    let all = |item: &str, last| format!("[{}{last}]\n", item.repeat(count));
    [format!("twice {}", all("1, ", -99999)), all("2,", -199998)]
}

/// The grader's own peak in bytes, with every result known or with none. Its compilers and programs are left out.
fn peak(workspace: &Workspace) -> usize {
    let mut grader = workspace.command("run Sums.cpp --jobs 2");
    let mut child = grader.stdout(std::process::Stdio::null()).spawn().unwrap();
    let mut peak = 0;
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let high = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let kib = high.and_then(|high| high.trim_end_matches("kB").trim().parse().ok());
        peak = peak.max(kib.unwrap_or(0) * 1024);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    assert!(child.wait().unwrap().success());
    peak
}

#[test]
fn memory_goes_by_the_largest_case_and_a_regrade_needs_less_than_that() {
    needs!("g++");
    let workspace = with_sums(-7);
    workspace.case("sums/tier1/small", "total\n", "0\n");
    let bare = peak(&workspace);
    let shapes = [many_calls(200_000), one_long_call(700_000)];
    for (number, [input, answer]) in (0..4).zip(shapes.iter().cycle()) {
        let input = "\n".repeat(number) + input;
        workspace.case(&format!("sums/tier1/{number}"), input, answer);
    }
    let largest = shapes[0].iter().map(String::len).sum::<usize>();
    let [first, again] = [(); 2].map(|()| peak(&workspace).saturating_sub(bare));
    assert!(first < 10 * largest, "{first} for {largest}");
    assert!(again < largest, "{again} for {largest}");
}

#[test]
fn a_slip_deep_in_a_large_case_is_found_whether_it_was_parsed_before_or_not() {
    needs!("g++");
    let workspace = with_sums(-7);
    let [input, answer] = many_calls(100_000);
    workspace.case(
        "sums/tier1/calls",
        format!("# moves every line\n{input}"),
        answer,
    );
    let [input, answer] = one_long_call(400_000);
    workspace.case("sums/tier1/long", input, answer);
    workspace.grader("run Sums.cpp").exits(0);

    workspace.write("Sums.cpp", SUMS.replace("SLIP", "99999"));
    let later = workspace.grader("run Sums.cpp --json").json();
    fs::remove_dir_all(workspace.path(".grader/results")).unwrap();
    let at_once = workspace.grader("run Sums.cpp --json").json();
    for report in [&later, &at_once] {
        let result = &report["results"][0];
        assert_eq!(verdicts(result), ["WA", "WA"]);
        let messages = Vec::from_iter(
            cases(result)
                .iter()
                .map(|case| case["message"].as_str().unwrap()),
        );
        assert_eq!(
            messages[0],
            "input line 199999: total returned 100000, expected 99999"
        );
        assert!(messages[1].ends_with("2,2,-199998]") && messages[1].contains("2,2,-199997]"));
    }
    assert_eq!(later["problems"], at_once["problems"]);
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    for (manifest, most_mib) in [(MANIFEST, 256), ("", 1024)] {
        let workspace = with_sums(-7);
        workspace
            .write("problems/sums/problem.toml", manifest)
            .case("sums/tier1/a", "total\n", "0\n");
        let file = fs::File::create(workspace.path("problems/sums/tier1/a.in")).unwrap();
        file.set_len((most_mib << 20) + 1).unwrap();
        workspace.grader("run Sums.cpp").exits(2).says(&format!(
            "a.in: it has {} MiB, and this file of a case may have {most_mib} at most; split the case",
            most_mib + 1
        ));
    }
}

#[test]
fn a_right_answer_fits_whatever_the_output_limit() {
    needs!("python3");
    let long = "1\n".repeat(600_000);
    let workspace = Workspace::with_sum("output_limit = 1");
    workspace.case("sum/tier1/a", "", &long);
    let printing = |count| format!("print('1 \\n' * {count}, end='')");
    assert_case(
        &grade(&workspace, "sum.py", printing(600_000), ""),
        "a",
        "AC",
        "",
    );
    let flood = grade(&workspace, "sum.py", printing(1_100_000), "");
    assert_case(&flood, "a", "OLE", "printed more than 3 MiB");

    let workspace = Workspace::with_sum(
        "output_limit = 1\n[checker]\nkind = 'float'\ntolerance = 0.01\n[interface]\nfunctions = ['double[] tiny(int n)']",
    );
    workspace.case(
        "sum/tier1/a",
        "tiny 70000",
        format!("[{}0]", "0,".repeat(69_999)),
    );
    let returning = |count| format!("def tiny(n):\n    return [-1e-100 / 3] * {count}");
    assert_case(
        &grade(&workspace, "sum.py", returning("n"), ""),
        "a",
        "AC",
        "",
    );
    let flood = grade(&workspace, "sum.py", returning("n * 3"), "");
    assert_case(&flood, "a", "OLE", "printed or returned more than");
}

#[test]
fn the_drivers_own_time_costs_no_points() {
    needs!("python3");
    let workspace = Workspace::with_sum(
        "time_limit = 0.1\n[interface]\nfunctions = ['void add(int n)', 'int total()']",
    );
    workspace.case("sum/tier1/a", "add 1\n".repeat(500_000) + "total", "7");
    let graded = |total: &str| {
        let source = format!("import time\ndef add(n): pass\ndef total():\n    {total}");
        grade(&workspace, "sum.py", source, "")
    };
    let right = graded("time.sleep(0.1); return 7");
    assert_case(
        &right,
        "a",
        "JE",
        "the grader's own work on this case's calls takes about 0.50 s",
    );
    assert!(right["score"].is_null(), "{right}");
    assert_case(&graded("time.sleep(0.1); return 8"), "a", "TLE", "0.1 s");
    assert_case(&graded("time.sleep(9); return 7"), "a", "TLE", "0.1 s");
}

#[test]
fn the_drivers_own_time_costs_no_methods_share() {
    needs!("python3");
    let workspace = Workspace::with_sum(
        "time_limit = 0.1\n[interface]\nfunctions = ['void add(int n)', 'int first()', 'int last()']\n\
        [[tier]]\npoints = 100\nscoring = 'methods'",
    );
    let calls = format!("first\n{}last", "add 1\n".repeat(500_000));
    workspace.case("sum/tier1/a", calls, "1\n7");
    // After a crash, it is the run without `first` that times out.
    for first in ["0", "1 // 0"] {
        let source = format!(
            "import time\ndef add(n): pass\ndef first(): return {first}\ndef last(): return time.sleep(0.1) or 7"
        );
        let result = grade(&workspace, "sum.py", source, "");
        assert_case(&result, "a", "JE", "may be right in some methods");
        assert!(result["score"].is_null(), "{result}");
    }
}
