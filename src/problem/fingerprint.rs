//! Computes a problem's fingerprint: a hash of everything that can change a score, apart from the submission.
//!
//! Reports store the fingerprint to tell later whether their grades are up to date. So each setting is hashed by its
//! [`StoredForm`], whose text must never change.

use super::{
    Aggregate, Checker, Exit, Group, Library, Node, Problem, Scoring, Worth,
    interface::{Interface, Method, Parameter, Record, Type},
    suite::{Framework, Results},
    with_files,
};
use crate::{
    cache::Key,
    check::{Loose, Rule, Tolerance},
    model::{Limits, Penalty},
    rules::Rules,
    stored_form::{StoredForm, record, tuple, variant},
};

impl Problem {
    /// Adds to the key everything that can change a case's result, apart from the case and the submission.
    pub fn with_rules(&self, key: Key) -> Key {
        let (task, allowance, judging) = (&self.task, &self.allowance, &self.judging);
        let mut key = key
            .with(tuple(&[
                &allowance.limits,
                &allowance.time_multipliers,
                &task.interface().cloned(),
                &allowance.had_scratch,
            ]))
            .with(tuple(&[
                &task.libraries,
                &task.languages,
                &task.code_limit_kib,
            ]));
        let interaction = (task.interaction().is_live, task.interaction().most_passes);
        if !task.flags.is_empty() || interaction != (false, 1) {
            key = key.with(tuple(&[&task.flags, &interaction]));
        }
        if judging.has_prompts {
            key = key.with("prompts");
        }
        if let Some(environment) = &task.environment {
            key = key.with("environment").with(&environment.hash);
        }
        for path in &task.read {
            key = key.with(path.as_os_str().as_encoded_bytes());
        }
        if let Some(suite) = task.suite() {
            key = suite.with_content(key);
        }
        if let Some(student_tests) = &task.student_tests {
            key = student_tests.with_content(key);
        }
        key = with_files(key, &task.driver);
        for lib in &task.lib {
            key = with_files(key.with(lib.include.stored_form()), [&lib.file]);
        }
        let checkers = judging.checker_tools.iter();
        with_files(key, checkers.flat_map(|tool| &tool.files))
    }

    /// A hash of the files in `starter/`. It is kept apart from the fingerprint, so that reports of older releases
    /// still match that.
    pub fn starter_hash(&self) -> String {
        let files = self.starter_files().unwrap_or_default();
        with_files(Key::default(), &files).finish()
    }

    /// A hash of the problem's settings, files, cases and scoring.
    pub fn fingerprint(&self) -> String {
        let mut key = self.with_rules(Key::default());
        for pattern in &self.task.hand_in {
            key = key.with("hand_in").with(&pattern.text);
        }
        if let Some(rules) = &self.judging.rules {
            key = key.with(rules.stored_form());
        }
        if let Some(suite) = self.task.suite() {
            return key.with(&suite.key).finish();
        }
        for (tier, case) in self.cases() {
            key = key
                .with(tier.stored_form())
                .with(&case.name)
                .with(&case.key);
        }
        for tier in &self.tiers {
            key = key.with(tuple(&[&tier.points, &tier.scoring, &tier.needs]));
        }
        key.finish()
    }
}

impl StoredForm for Limits {
    fn stored_form(&self) -> String {
        record(
            "Limits",
            &[
                ("time", &self.time),
                ("memory_mib", &self.memory_mib),
                ("output_mib", &self.output_mib),
            ],
        )
    }
}

impl StoredForm for Library {
    fn stored_form(&self) -> String {
        let Self { name, package, jar } = self;
        record(
            "Library",
            &[("name", name), ("package", package), ("jar", jar)],
        )
    }
}

impl StoredForm for Interface {
    fn stored_form(&self) -> String {
        let class = self.class.as_deref().unwrap_or_default();
        let mut fields: Vec<(&str, &dyn StoredForm)> =
            vec![("class", &class), ("methods", &self.methods)];
        if !self.records.is_empty() || !self.generics.is_empty() {
            fields.push(("records", &self.records));
            fields.push(("generics", &self.generics));
        }
        record("Interface", &fields)
    }
}

impl StoredForm for Method {
    fn stored_form(&self) -> String {
        record(
            if self.prints { "Printing" } else { "Method" },
            &[
                ("name", &self.name),
                ("parameters", &self.parameters),
                ("returns", &self.returns),
            ],
        )
    }
}

impl StoredForm for Parameter {
    fn stored_form(&self) -> String {
        let name = if self.is_inout { "InOut" } else { "Parameter" };
        record(name, &[("name", &self.name), ("kind", &self.kind)])
    }
}

impl StoredForm for Record {
    fn stored_form(&self) -> String {
        record("Record", &[("name", &self.name), ("parts", &self.parts)])
    }
}

impl StoredForm for Type {
    fn stored_form(&self) -> String {
        match self {
            Self::Int => "Int".into(),
            Self::Long => "Long".into(),
            Self::Double => "Double".into(),
            Self::Boolean => "Boolean".into(),
            Self::Char => "Char".into(),
            Self::String => "String".into(),
            Self::Array(element) => variant("Array", &[&**element]),
            Self::List(element) => variant("List", &[&**element]),
            Self::Set(element) => variant("Set", &[&**element]),
            Self::Map(key, value) => variant("Map", &[&**key, &**value]),
            Self::Optional(inner) => variant("Optional", &[&**inner]),
            Self::Record(name) => variant("Record", &[name]),
        }
    }
}

impl StoredForm for Checker {
    fn stored_form(&self) -> String {
        match self {
            Self::BuiltIn(rule) => variant("BuiltIn", &[rule]),
            Self::Program { args } => record("Program", &[("args", args)]),
        }
    }
}

impl StoredForm for Rule {
    fn stored_form(&self) -> String {
        match self {
            Self::Lines => "Lines".into(),
            Self::Exact => "Exact".into(),
            Self::Loose(Loose::Unordered) => "Loose(Unordered)".into(),
            Self::Loose(Loose::Contains) => "Loose(Contains)".into(),
            Self::Loose(Loose::Regex) => "Loose(Regex)".into(),
            Self::Tokens(tokens) => {
                let fields: [(&str, &dyn StoredForm); 3] = [
                    ("ignore_case", &tokens.ignore_case),
                    ("exact_spaces", &tokens.exact_spaces),
                    ("tolerance", &tokens.tolerance),
                ];
                format!("Tokens({})", record("Tokens", &fields))
            }
        }
    }
}

impl StoredForm for Tolerance {
    fn stored_form(&self) -> String {
        let Self { absolute, relative } = self;
        record(
            "Tolerance",
            &[("absolute", absolute), ("relative", relative)],
        )
    }
}

impl StoredForm for Worth {
    fn stored_form(&self) -> String {
        match self {
            Self::Unscored => "Unscored".into(),
            Self::AllOrNothing => "AllOrNothing".into(),
            Self::UpTo(most) => variant("UpTo", &[most]),
            Self::AsChecked => "AsChecked".into(),
            Self::ByMethod => "ByMethod".into(),
        }
    }
}

impl StoredForm for Exit {
    fn stored_form(&self) -> String {
        match self {
            Self::Zero => "Zero".into(),
            Self::With(status) => variant("With", &[status]),
            Self::NonZero => "NonZero".into(),
        }
    }
}

impl StoredForm for Scoring {
    fn stored_form(&self) -> String {
        match self {
            Self::All => "All".into(),
            Self::Each => "Each".into(),
            Self::Methods => "Methods".into(),
            Self::Lowest => "Lowest".into(),
            Self::Tree(group) => variant("Tree", &[group]),
        }
    }
}

impl StoredForm for Group {
    fn stored_form(&self) -> String {
        record(
            "Group",
            &[
                ("children", &self.children),
                ("aggregate", &self.aggregate),
                ("stops_at_rejection", &self.stops_at_rejection),
                ("always_accepts", &self.always_accepts),
                ("accepts_if_any", &self.accepts_if_any),
                ("accept_score", &self.accept_score),
                ("reject_score", &self.reject_score),
            ],
        )
    }
}

impl StoredForm for Node {
    fn stored_form(&self) -> String {
        match self {
            Self::Case(index) => variant("Case", &[index]),
            Self::Group(group) => variant("Group", &[group]),
        }
    }
}

impl StoredForm for Aggregate {
    fn stored_form(&self) -> String {
        match self {
            Self::Sum => "Sum",
            Self::Average => "Average",
            Self::Min => "Min",
            Self::Max => "Max",
        }
        .into()
    }
}

impl StoredForm for Rules {
    fn stored_form(&self) -> String {
        record(
            "Rules",
            &[("ban", &self.ban), ("allow_imports", &self.allow_imports)],
        )
    }
}

impl StoredForm for Penalty {
    fn stored_form(&self) -> String {
        match self {
            Self::Percent(percent) => variant("Percent", &[percent]),
            Self::Points(points) => variant("Points", &[points]),
        }
    }
}

impl StoredForm for Framework {
    fn stored_form(&self) -> String {
        match self {
            Self::BuiltIn(framework) => framework.stored_name.into(),
            Self::Checker(checker) => checker.stored_form(),
            Self::Other(commands) => {
                let fields: [(&str, &dyn StoredForm); 4] = [
                    ("build", &commands.build),
                    ("run", &commands.run),
                    ("run_one", &commands.run_one),
                    ("results", &commands.results),
                ];
                format!("Other({})", record("Commands", &fields))
            }
        }
    }
}

impl StoredForm for Results {
    fn stored_form(&self) -> String {
        match self {
            Self::Tap => "Tap",
            Self::JunitXml => "JunitXml",
        }
        .into()
    }
}
