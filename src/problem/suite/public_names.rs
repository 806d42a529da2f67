//! Chooses the names under which students see a suite's scored tests, so that a name gives away no hidden value.

use std::sync::LazyLock;

use regex::Regex;

use super::{Framework, Suite, Test, generated_names};
use crate::{languages::framework::without_brackets, model::Visibility, text};

/// The name under which students see a test, if its real name must be hidden. A parameter in a name gives away the
/// test's values, so a number replaces it. `by_runner` is the name that the framework's runner chose, if that runner
/// renames tests.
pub(super) fn public_name(
    suite: &Suite,
    test: &Test,
    all: &[Test],
    by_runner: Option<&Option<String>>,
) -> Option<String> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| text::pattern(r#"\b[0-9]|["'=]"#));
    let framework = &suite.framework;
    let number = |is_alike: &dyn Fn(&Test) -> bool| {
        all.iter()
            .filter(|other| is_alike(other))
            .take_while(|other| other.id != test.id)
            .count()
            + 1
    };
    if test.visibility == Some(Visibility::Hidden) {
        Some(format!(
            "hidden test {}",
            number(&|other| other.visibility == test.visibility)
        ))
    } else if let Some(name) = by_runner {
        name.clone()
    } else if framework.course_checker().is_some() {
        // The staff chose these names for students to read.
        None
    } else if matches!(framework, Framework::Other(_))
        && (VALUE.is_match(without_brackets(&test.name))
            || !generated_names::is_written_out(without_brackets(&test.name), &suite.files))
    {
        // There a description is often the assertion itself, or is made from the test's data.
        Some(format!("test {}", number(&|_| true)))
    } else {
        let plain_name = framework.runner().without_parameters(framework, &test.name);
        (plain_name != test.name).then(|| {
            format!(
                "{plain_name} #{}",
                number(&|other| other.name.starts_with(plain_name)
                    && other.name.len() > plain_name.len()
                    && !other.name[plain_name.len()..]
                        .starts_with(|c: char| c.is_alphanumeric() || c == '_'))
            )
        })
    }
}
