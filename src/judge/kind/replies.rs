//! Turns what a driver reported into the lines of an `.ans` file. `problem/wire.rs` has its form.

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

pub const THREW_NOTHING: &str = "threw nothing";

/// `java.util.NoSuchElementException`, `Deque$Empty` and `std::out_of_range` also go by their last parts.
fn is_called(class: &str, name: &str) -> bool {
    let (class, name) = (class.replace('$', "."), name.replace('$', "."));
    class
        .strip_suffix(&name)
        .is_some_and(|before| before.is_empty() || before.ends_with(['.', ':']))
}

/// What a call did, where it should have thrown one of these and did not.
fn misthrow(names: &[String], line: &[u8]) -> Option<String> {
    let line = String::from_utf8_lossy(line);
    let Some(classes) = line.strip_prefix('!') else {
        return Some(THREW_NOTHING.into());
    };
    let mut classes = classes.split(' ');
    let is_named = |class: &str| class == "*" || names.iter().any(|name| is_called(class, name));
    (!names.is_empty() && !classes.clone().any(is_named)).then(|| {
        format!(
            "threw {}",
            text::visible_line(text::shorten(classes.next().unwrap_or_default(), 80))
        )
    })
}

/// A run with its output and its count of calls. `printed` is its standard output, where that was kept apart; what no
/// call is asked for of it becomes the run's debug text.
pub fn read(interface: &Interface, steps: &Steps, reports: &[u8], printed: &[u8]) -> Run {
    let mut run = Run::default();
    let printed = String::from_utf8_lossy(printed);
    let mut pieces = printed.split(PRINT_MARK);
    let is_untidy = Vec::from_iter(interface.methods.iter().map(|method| {
        method
            .slots()
            .any(|slot| interface.needs_tidying(slot.kind()))
    }));
    let lines = reports[..memchr::memchr(0, reports).unwrap_or(reports.len())]
        .split_inclusive(|&byte| byte == b'\n')
        .filter_map(|line| line.strip_suffix(b"\n"));
    for (index, (step, line)) in steps.iter().zip(lines).enumerate() {
        run.finished_steps += 1;
        let (method, mut own_text) = (&interface.methods[step.method], "");
        if method.prints {
            run.debug.extend(pieces.next().unwrap_or_default().bytes());
            own_text = pieces.next().unwrap_or_default();
        }
        if let Some(names) = step.throws {
            let mut earlier = run
                .misthrown
                .iter()
                .map(|(index, _)| steps.at(*index).method);
            if earlier.all(|method| method != step.method) {
                run.misthrown
                    .extend(misthrow(names, line).map(|what| (index, what)));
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
            match (
                part,
                part.filter(|_| is_untidy[step.method])
                    .and_then(values::parse),
            ) {
                (None, _) => run.output.extend(Value::from(own_text).to_string().bytes()),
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
            assert_eq!(misthrow(&names, line.as_bytes()), None, "{line}");
        }
        assert_eq!(
            misthrow(&names, b"!MyNoSuchElementException Object").unwrap(),
            "threw MyNoSuchElementException"
        );
        assert_eq!(misthrow(&[], b"!int"), None);
        assert_eq!(misthrow(&[], b"\"!int\"").unwrap(), "threw nothing");
    }
}
