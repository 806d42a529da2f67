//! Turns a driver's reports of its calls into the lines of an `.ans` file, so that they can be compared with the case's
//! answers. `problem/wire.rs` describes the form of the reports.

use serde_json::Value;

use super::Run;
use crate::{
    check::values,
    problem::{
        PRINT_MARK, Steps,
        interface::{Interface, Slot},
    },
    text,
};

/// The description of a call that should have thrown, and returned instead.
pub const THREW_NOTHING: &str = "threw nothing";

/// Whether `name` is the class's full name or its last parts. For example, `out_of_range` names `std::out_of_range`,
/// and `Empty` names `Deque$Empty`.
fn class_has_name(class: &str, name: &str) -> bool {
    let (class, name) = (class.replace('$', "."), name.replace('$', "."));
    class
        .strip_suffix(&name)
        .is_some_and(|before| before.is_empty() || before.ends_with(['.', ':']))
}

/// Describes what a call did, if its report `line` does not show one of the expected exceptions. With no `names`, any
/// exception will do.
fn unexpected_outcome(names: &[String], line: &[u8]) -> Option<String> {
    let line = String::from_utf8_lossy(line);
    let Some(classes) = line.strip_prefix('!') else {
        return Some(THREW_NOTHING.into());
    };
    let mut classes = classes.split(' ');
    let is_named =
        |class: &str| class == "*" || names.iter().any(|name| class_has_name(class, name));
    (!names.is_empty() && !classes.clone().any(is_named)).then(|| {
        format!(
            "threw {}",
            text::visible_line(text::shorten(classes.next().unwrap_or_default(), 80))
        )
    })
}

/// Returns a run with the answers and the number of finished calls. `printed` is the program's standard output, if that
/// was kept apart from the reports. Printed text that is not part of an answer becomes the run's debug output.
pub fn read(interface: &Interface, steps: &Steps, reports: &[u8], printed: &[u8]) -> Run {
    let mut run = Run::default();
    let printed = String::from_utf8_lossy(printed);
    let mut pieces = printed.split(PRINT_MARK);
    let needs_normalising = Vec::from_iter(interface.methods.iter().map(|method| {
        method
            .slots()
            .any(|slot| interface.has_unordered_parts(slot.kind()))
    }));
    let lines = reports[..memchr::memchr(0, reports).unwrap_or(reports.len())]
        .split_inclusive(|&byte| byte == b'\n')
        .filter_map(|line| line.strip_suffix(b"\n"));
    for (index, (step, line)) in steps.iter().zip(lines).enumerate() {
        run.finished_steps += 1;
        let (method, mut printed_by_call) = (&interface.methods[step.method], "");
        if method.prints {
            run.debug.extend(pieces.next().unwrap_or_default().bytes());
            printed_by_call = pieces.next().unwrap_or_default();
        }
        if let Some(names) = step.throws {
            let mut earlier = run
                .misthrown
                .iter()
                .map(|(index, _)| steps.at(*index).method);
            if earlier.all(|method| method != step.method) {
                run.misthrown
                    .extend(unexpected_outcome(names, line).map(|what| (index, what)));
            }
            continue;
        }
        let mut parts = line.split(|&byte| byte == b'\t').map(<[u8]>::trim_ascii);
        for slot in method.slots() {
            let part = if slot == Slot::Printed {
                None
            } else {
                Some(
                    parts
                        .next()
                        .filter(|part| !part.is_empty())
                        .unwrap_or(b"\"<nothing>\""),
                )
            };
            let to_tidy = if needs_normalising[step.method] {
                part.and_then(values::parse)
            } else {
                None
            };
            match (part, to_tidy) {
                (None, _) => run
                    .output
                    .extend(Value::from(printed_by_call).to_string().bytes()),
                (Some(part), None) => run.output.extend(part),
                (_, Some(mut value)) => {
                    interface.tidy(slot.kind(), &mut value);
                    run.output.extend(value.to_string().bytes());
                }
            }
            run.output.push(b'\n');
        }
    }
    run.debug.extend(pieces.flat_map(str::bytes));
    run
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_class_or_a_subclass_must_be_thrown() {
        let names = [
            "NoSuchElementException".to_owned(),
            "std::logic_error".into(),
            "Deque.Empty".into(),
        ];
        for line in [
            "!a.Own java.util.NoSuchElementException ",
            "!std::out_of_range std::logic_error",
            "!Deque$Empty",
            "!*",
        ] {
            assert_eq!(unexpected_outcome(&names, line.as_bytes()), None, "{line}");
        }
        assert_eq!(
            unexpected_outcome(&names, b"!MyNoSuchElementException Object").unwrap(),
            "threw MyNoSuchElementException"
        );
        assert_eq!(unexpected_outcome(&[], b"!int"), None);
        assert_eq!(
            unexpected_outcome(&[], b"\"!int\"").unwrap(),
            "threw nothing"
        );
    }
}
