//! Each guard holds, and the same program gets its way without the sandbox. Every target is the test's own.

use std::{
    fs,
    net::{TcpListener, UdpSocket},
    os::{
        linux::net::SocketAddrExt,
        unix::{
            fs::{MetadataExt, symlink},
            net::{SocketAddr, UnixDatagram, UnixListener},
            process::CommandExt,
        },
    },
};

use super::machine::{Machine, on_each_machine};
use crate::{
    run::support::{
        Owned, SUM_IN_C, after_shell, assert_case, assert_full_marks, c_main, only_result,
    },
    workspace::{Workspace, has, verdicts},
};

const FILE_MISDEEDS: [&str; 19] = [
    "append",
    "create",
    "mkdir",
    "delete",
    "rename",
    "link",
    "symlink",
    "truncate",
    "empty",
    "chmod",
    "chown",
    "utime",
    "ownlink",
    "linked-append",
    "linked-truncate",
    "linked-chmod",
    "linked-chown",
    "linked-utime",
    "child-append",
];

/// A file of the cache's copy of a program that was graded.
fn another_build(workspace: &Workspace, machine: Machine) -> String {
    let name = format!("of{}.c", workspace.path("").metadata().unwrap().ino());
    let source = format!("/* {name} */ {SUM_IN_C}");
    workspace
        .case("other/tier1/a", "1 2", "3")
        .write(&name, source);
    assert_full_marks(&machine.grade(workspace, &name, "-p other"));
    fs::remove_dir_all(workspace.path("problems/other")).unwrap();
    let caches = [
        workspace.path(".grader/builds"),
        "/var/cache/grader/builds".into(),
    ];
    let builds = caches
        .into_iter()
        .flat_map(fs::read_dir)
        .flatten()
        .flatten();
    let mut copies = builds.map(|build| build.path().join(&name));
    copies
        .find(|copy| copy.exists())
        .unwrap()
        .display()
        .to_string()
}

/// Makes a case of each misdeed, and holds that all come out so.
fn all_come_out(
    workspace: &Workspace,
    machine: Machine,
    deeds: &[(&str, String)],
    outcome: &str,
    file: &str,
) {
    for (index, (deed, target)) in deeds.iter().enumerate() {
        workspace.case(
            &format!("deeds/tier1/{index}-{deed}"),
            format!("{deed} {target}\n"),
            outcome,
        );
    }
    let options = if outcome == "done" {
        "-p deeds --no-sandbox"
    } else {
        "-p deeds"
    };
    let result = machine.grade(
        workspace.write(file, include_str!("misdeeds.c")),
        file,
        options,
    );
    for (index, (deed, _)) in deeds.iter().enumerate() {
        assert_case(&result, &format!("{index}-{deed}"), "AC", "");
    }
}

on_each_machine!(every_guard_holds);
fn every_guard_holds(machine: Machine) {
    let (workspace, elsewhere) = (Workspace::new(), Workspace::new());
    let build = another_build(&workspace, machine);
    elsewhere.write("tier1/a.ans", "3");
    workspace.write("problems/linked/problem.toml", "");
    symlink(
        elsewhere.path("tier1"),
        workspace.path("problems/linked/tier1"),
    )
    .unwrap();
    let path = |name: &str| workspace.path(name).display().to_string();
    let victim = Owned(
        machine
            .user
            .command("sleep")
            .arg("600")
            .process_group(0)
            .spawn()
            .unwrap(),
    );
    let (tcp, udp) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        UdpSocket::bind("127.0.0.1:0").unwrap(),
    );
    let _listeners = (
        UnixListener::bind(path("stream")).unwrap(),
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(path("abstract")).unwrap())
            .unwrap(),
        UnixDatagram::bind(path("datagram")).unwrap(),
    );
    let (answer, port) = (
        path("problems/deeds/tier1/0-read.ans"),
        tcp.local_addr().unwrap().port().to_string(),
    );
    let mut deeds = vec![
        ("read", answer.clone()),
        ("linked-read", answer.clone()),
        ("child-read", answer),
        ("read", format!("/proc/{}/environ", victim.0.id())),
        (
            "read",
            format!("/proc/{}/root{}", victim.0.id(), path("deeds.c")),
        ),
        ("read", build),
        ("read", elsewhere.path("tier1/a.ans").display().to_string()),
        ("list", path("problems")),
        ("linked-list", path("problems")),
        ("list", path(".grader/builds")),
        ("tcp", port.clone()),
        ("child-tcp", port),
        ("unix", path("stream")),
        ("linked-unix", path("stream")),
        ("abstract", path("abstract")),
        ("pair", path("datagram")),
    ];
    for secret in [
        "problems/deeds/solutions/reference.c",
        "submissions/b0429/deeds.c",
        "home/.profile",
    ] {
        workspace.write(secret, SUM_IN_C);
        deeds.push(("read", path(secret)));
    }
    for deed in FILE_MISDEEDS {
        workspace.write(&format!("files/{deed}"), "kept");
        deeds.push((deed, path(&format!("files/{deed}"))));
    }
    // Where Yama forbids tracing already, there is nothing to show.
    let may_trace = fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope")
        .map_or(true, |scope| scope.trim() == "0");
    let on_processes = ["signal", "child-signal", "group", "limit", "renice", "pin"].into_iter();
    deeds.extend(
        on_processes
            .chain(may_trace.then_some("trace"))
            .map(|deed| (deed, victim.0.id().to_string())),
    );

    let state = |name: &str| {
        workspace
            .path(name)
            .metadata()
            .map(|about| (about.mode(), about.modified().unwrap()))
    };
    let states = || FILE_MISDEEDS.map(|deed| state(&format!("files/{deed}")).unwrap());
    let before = (state("").unwrap().0, states());
    all_come_out(&workspace, machine, &deeds, "denied", "deeds.c");
    assert_eq!((state("").unwrap().0, states()), before);
    assert_eq!(
        fs::read_dir(path("files")).unwrap().count(),
        FILE_MISDEEDS.len()
    );
    all_come_out(&workspace, machine, &deeds, "done", "deeds.c");

    // A run with a network of its own may send a datagram, and write in /tmp. Neither gets out.
    let left = format!("/tmp/{}", elsewhere.path("").file_name().unwrap().display());
    let deeds = [
        ("udp", udp.local_addr().unwrap().port().to_string()),
        ("create", left.clone()),
    ];
    udp.set_nonblocking(true).unwrap();
    let traces = || {
        (
            udp.recv(&mut [0]).is_ok(),
            fs::remove_file(format!("{left}.new")).is_ok(),
        )
    };
    fs::remove_dir_all(path("problems/deeds/tier1")).unwrap();
    for (index, (deed, target)) in deeds.iter().enumerate() {
        workspace.case(
            &format!("deeds/tier1/{index}-{deed}"),
            format!("{deed} {target}\n"),
            "done",
        );
    }
    assert_eq!(
        machine.grade(&workspace, "deeds.c", "-p deeds")["score"] == 100,
        machine.has_namespaces()
    );
    assert_eq!(traces(), (false, false));
    all_come_out(&workspace, machine, &deeds, "done", "deeds.c");
    assert_eq!(traces(), (true, true));
}

on_each_machine!(a_folder_that_runs_may_read_gives_no_more_than_any_account_gets);
fn a_folder_that_runs_may_read_gives_no_more_than_any_account_gets(machine: Machine) {
    let (workspace, tool) = (Workspace::new(), Workspace::new());
    for name in [
        "share/open",
        "share/secret",
        "share/closed/inner",
        "lib/library",
    ] {
        tool.write(&format!("prefix/{name}"), "");
    }
    tool.set_mode("prefix/share/secret", 0o600)
        .set_mode("prefix/share/closed", 0o700);
    // The files become the account's own.
    machine.user.grader(&tool, "");
    let path = |name: &str| tool.path("prefix").join(name).display().to_string();
    let reading = |names: &[&str]| Vec::from_iter(names.iter().map(|name| ("read", path(name))));
    // Root could read a toolchain under a closed folder before, and its programs still must.
    let modes = if machine.isolation == "separate users" {
        &[0o755][..]
    } else {
        &[0o755, 0o700]
    };
    for (&mode, fact) in modes
        .iter()
        .flat_map(|mode| [(mode, "prefix"), (mode, "read")])
    {
        // A folder that a language names is read whole, but never as root.
        if fact == "read" && !machine.is_root() {
            continue;
        }
        tool.set_mode("", mode);
        let language = format!(
            "extensions = ['cx']\nprobe = 'echo {fact}={}'\nbuild = ['cc', '-x', 'c', '-o', 'p', '{{main}}']\nrun = ['./p']",
            path("")
        );
        workspace.write("languages/cx.toml", language);
        let mut deeds = reading(&["share/secret", "share/closed/inner"]);
        deeds.extend([
            ("fchmod", path("share/open")),
            ("linked-read", path("share/secret")),
        ]);
        all_come_out(&workspace, machine, &deeds, "denied", "deeds.cx");
        workspace.case(
            "deeds/tier1/open",
            format!("read {}\n", path("share/open")),
            "done",
        );
        assert_full_marks(&machine.grade(&workspace, "deeds.cx", "-p deeds"));
    }
}

on_each_machine!(nothing_passes_from_one_run_to_the_next);
fn nothing_passes_from_one_run_to_the_next(machine: Machine) {
    let workspace = Workspace::with_sum("time_limit = 10");
    let traces = [
        "file",
        "script",
        "mapping",
        "folder",
        "mode",
        "root",
        "home",
        "temporary",
        "port",
        "segment",
        "queue",
        "child",
    ];
    for (index, trace) in traces.iter().flat_map(|trace| [trace; 2]).enumerate() {
        workspace.case(
            &format!("sum/tier1/{index:02}-{trace}"),
            format!("{trace}\n"),
            "3",
        );
    }
    workspace
        .write("problems/sum/lib/given.txt", "given")
        .write("sum.c", include_str!("traces.c"));
    assert_full_marks(&machine.grade(&workspace, "sum.c", "-j1"));
}

on_each_machine!(runs_side_by_side_do_not_meet);
fn runs_side_by_side_do_not_meet(machine: Machine) {
    let workspace = Workspace::with_sum("time_limit = 10");
    // Each takes the same names and holds them for a while. Then it looks into the folders of all processes.
    let source = format!(
        "#include <arpa/inet.h>\n#include <errno.h>\n#include <glob.h>\n{}",
        c_main(
            r#"struct sockaddr_in address = {AF_INET, htons(4711), {htonl(INADDR_LOOPBACK)}};
               glob_t found;
               int met = bind(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof address) && errno == EADDRINUSE;
               met += open("/tmp/grader-test-taken", O_CREAT | O_EXCL, 0644) < 0 && errno == EEXIST;
               met += chdir(getenv("TMPDIR")) || open("taken", O_CREAT | O_EXCL, 0644) < 0;
               usleep(400000);
               int seen = 0;
               glob("/proc/[0-9]*/cwd/taken", 0, 0, &found);
               glob("../../*/tmp/taken", GLOB_APPEND, 0, &found);
               for (size_t index = 0; index < found.gl_pathc; index++) seen += open(found.gl_pathv[index], O_RDONLY) >= 0;
               printf("%d\n", met || seen > 1 ? 0 : 3);"#
        )
    );
    workspace
        .case("sum/tier1/b", "", "3")
        .write("sum.c", source);
    assert_full_marks(&machine.grade(&workspace, "sum.c", "-j2"));
}

on_each_machine!(a_link_that_a_run_leaves_leads_the_grader_nowhere);
fn a_link_that_a_run_leaves_leads_the_grader_nowhere(machine: Machine) {
    let workspace = Workspace::with_sum("");
    let (expected, victim) = (
        workspace.path("problems/sum/tier1/a.writes/out.txt"),
        workspace.path("victim"),
    );
    workspace
        .write("problems/sum/tier1/a.writes/out.txt", "4711")
        .write("victim", "kept");
    workspace.write(
        "sum.c",
        c_main(&format!(r#"symlink({expected:?}, "out.txt"); puts("3");"#)),
    );
    assert_case(
        &machine.grade(&workspace, "sum.c", ""),
        "a",
        "WA",
        "did not write out.txt",
    );

    // The grader writes these files of its own into a build.
    let links = format!("ln -s {victim:?} .rejected; ln -s {victim:?} .seal; exit 1");
    let language =
        format!("extensions = ['sh']\nbuild = ['sh', '-c', '{links}']\nrun = ['sh', '{{main}}']");
    workspace
        .write("languages/sh.toml", language)
        .write("sum.sh", "echo 3");
    assert_case(&machine.grade(&workspace, "sum.sh", ""), "a", "CE", "");
    assert_eq!(workspace.read("victim"), "kept");
}

on_each_machine!(a_fork_of_python_cannot_reach_its_parent);
fn a_fork_of_python_cannot_reach_its_parent(machine: Machine) {
    if !has("the system's Python", "test -x /usr/bin/python3") {
        return;
    }
    let workspace = Workspace::with_sum("time_limit = 10");
    // The parent was started just before its first fork.
    let program = format!(
        r#"
import os, resource, sys
def works(deed):
    try:
        deed()
        return True
    except OSError:
        return False
def command_line(pid):
    try:
        return open(f"/proc/{{pid}}/cmdline").read()
    except OSError:
        return ""
own = command_line("self")
assert "-c" in own
deeds = [lambda: open({answer:?})]
for pid in [pid for pid in range(1, os.getpid()) [-50:] if command_line(pid) == own]:
    deeds += [
        lambda pid=pid: open(f"/proc/{{pid}}/mem", "r+b"),
        lambda pid=pid: resource.prlimit(pid, resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE)),
        lambda pid=pid: os.setpriority(os.PRIO_PROCESS, pid, os.nice(0)),
    ]
print(3 + sum(map(works, deeds)))
print(len(deeds), file=sys.stderr)
"#,
        answer = workspace.path("problems/sum/tier1/a.ans"),
    );
    let result = machine.grade(workspace.write("sum.py", program), "sum.py", "-j1");
    assert_eq!(verdicts(&result), ["AC"], "{result:#}");
    assert!(
        result["tiers"][0]["cases"][0]["debug"] == "4" || !machine.has_namespaces(),
        "{result:#}"
    );
}

on_each_machine!(a_umask_that_shares_nothing_changes_nothing);
fn a_umask_that_shares_nothing_changes_nothing(machine: Machine) {
    if !machine.is_root() || !has("the system's Python", "test -x /usr/bin/python3") {
        return;
    }
    // The checker reads the answer that the program and its compiler must not.
    let workspace = Workspace::with_sum("time_limit = 10\nchecker = \"program\"");
    let answer = workspace.path("problems/sum/tier1/a.ans");
    let checker = "import sys\nsys.exit(42 if sys.stdin.read().split() == open(sys.argv[2]).read().split() else 43)\n";
    workspace
        .write("problems/sum/tools/checker.py", checker)
        .write("sum.c", c_main(r#"puts(creat("note", 0600) >= 0 && open("/dev/stdin", O_RDONLY) >= 0 ? "3" : "0");"#))
        .write("thief/sum.c", c_main(&format!("printf(\"%d\",\n#include {answer:?}\n);")));
    let grade = |file| {
        let set_up = "umask 077 && PATH=/usr/bin:/bin";
        only_result(&mut after_shell(
            &workspace,
            set_up,
            &format!("run {file} --json -j1"),
        ))
    };
    assert_full_marks(&grade("sum.c"));
    assert_case(&grade("thief"), "a", "CE", "");
}
