//! Tests that calls, answers and interfaces are parsed and written back faithfully.

use std::time::Duration;

use proptest::{collection::vec, prelude::*};
use serde_json::Value;

use super::{
    TimeRule,
    answers::Answers,
    calls::{self, Call},
    interface::{Interface, Method, Parameter, Type},
};
use crate::seeded;

fn interface(constructor: &str, methods: &[&str]) -> Interface {
    let methods = [methods, &["int last()"]].concat();
    Interface::from_toml(&format!("class = 'A'\nconstructor = '{constructor}'\nmethods = {methods:?}\nrecords.Node = '(int value, Node next)'")).unwrap()
}

fn kind() -> impl Strategy<Value = Type> {
    let scalars = vec![
        Type::Int,
        Type::Long,
        Type::Double,
        Type::Boolean,
        Type::Char,
        Type::String,
    ];
    let nest = |(scalar, depth)| (0..depth).fold(scalar, |inner, _| Type::Array(Box::new(inner)));
    (prop::sample::select(scalars), 0..4).prop_map(nest)
}

fn value_of(kind: &Type) -> BoxedStrategy<Value> {
    match kind {
        Type::Int => any::<i32>().prop_map_into().boxed(),
        Type::Long => any::<i64>().prop_map_into().boxed(),
        Type::Double => any::<f64>().prop_map_into().boxed(),
        Type::Boolean => any::<bool>().prop_map_into().boxed(),
        Type::Char => (0..128u8)
            .prop_map(|byte| char::from(byte).to_string().into())
            .boxed(),
        Type::String => vec(any::<char>(), 0..6)
            .prop_map(|text| String::from_iter(text).into())
            .boxed(),
        Type::Array(inner) => vec(value_of(inner), 0..3).prop_map_into().boxed(),
        other => unreachable!("{other} is not drawn"),
    }
}

fn typed_value() -> impl Strategy<Value = (Type, Value)> {
    kind().prop_flat_map(|kind| (Just(kind.clone()), value_of(&kind)))
}

fn method(kinds: impl IntoIterator<Item = Type>, returns: Option<Type>) -> Method {
    let parameter = |(index, kind)| Parameter {
        name: format!("p{index}"),
        kind,
        is_inout: false,
    };
    Method {
        name: "f".into(),
        parameters: kinds.into_iter().enumerate().map(parameter).collect(),
        returns,
        prints: false,
    }
}

#[test]
fn signatures_may_be_pasted_from_java() {
    let pasted = Method::parse(" public int [] f( int a[], String [] [] b ) ; ", &[]).unwrap();
    assert_eq!(pasted.to_string(), "int[] f(int[] a, String[][] b)");
}

#[test]
fn a_bad_signature_says_what_is_wrong() {
    for (text, cause) in [
        ("int f(long long a)", "unknown type `long long`"),
        ("int f(in t a)", "unknown type `in t`"),
        ("bool f()", "did you mean boolean?"),
        ("static int f()", "leave out `static`"),
        ("int f(int)", "needs a type and a name"),
        ("int f(int a, int a)", "two parameters are called a"),
        ("int f", "round brackets"),
        ("int new()", "names the constructor"),
        ("int f(List a)", "needs its types"),
        ("Spot f()", "[interface.records]"),
        ("void f(inout int a)", "in place"),
    ] {
        let error = Method::parse(text, &[]).unwrap_err();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_bad_interface_says_what_is_wrong() {
    for (table, cause) in [
        ("class = 'A'\nfunctions = ['int f()']", "in place of"),
        (
            "class = 'Deque<T>'\nmethods = ['int f()']",
            "name the types to test it at",
        ),
        ("functions = ['void f()']\nprints = ['g']", "names g"),
        (
            "functions = ['int twoOf()', 'int two_of()']",
            "two functions are called",
        ),
        ("functions = ['int f()']\nrecords.Spot = '()'", "its parts"),
        ("methods = ['int f()']", "needs the class's name"),
    ] {
        let error = Interface::from_toml(table).unwrap_err();
        assert!(error.contains(cause), "{table}: {error}");
    }
}

#[test]
fn stored_hashes_of_a_plain_interface_stay() {
    let interface = Interface::from_toml("class = 'A'\nmethods = ['int f(char[] a)']").unwrap();
    assert_eq!(
        crate::stored_form::StoredForm::stored_form(&interface),
        r#"Interface { class: "A", methods: [Method { name: "new", parameters: [], returns: None }, Method { name: "f", parameters: [Parameter { name: "a", kind: Array(Char) }], returns: Some(Int) }] }"#
    );
}

#[test]
fn sets_and_maps_have_one_spelling_and_bad_values_are_named() {
    let interface = interface("()", &["int f(Set<Double> a, Map<Integer, Node> b)"]);
    let read = |line: &str| {
        calls::parse(&interface, line)
            .map(|calls| calls::render(&interface, &calls))
            .map_err(|errors| errors[0].1.clone())
    };
    assert_eq!(
        read(r#"f [10, 9] {"10": null, "9": [1, null]} throws A, b.C"#).unwrap(),
        "f [9.0,10.0] {\"9\":[1,null],\"10\":null} throws A b.C\n"
    );
    let chain = |depth| {
        format!(
            "f [] {{\"1\":{}null{}}}",
            "[1,".repeat(depth),
            "]".repeat(depth)
        )
    };
    assert!(read(&chain(999)).is_ok());
    for (line, cause) in [
        ("f [1, 1.0] {}", "each item once"),
        (r#"f [] {"a": null}"#, "as a key"),
        (r#"f [] {"1": [1]}"#, "[value,next]"),
        (r#"f [] {"1": [null, null]}"#, "null is no int"),
        ("f [] {} throws 3", "names of exceptions"),
        ("new throws\nlast", "no object yet"),
        (&chain(1000), "1000 deep at most"),
    ] {
        assert!(
            read(line).unwrap_err().contains(cause),
            "{line}: {:?}",
            read(line)
        );
    }
}

#[test]
fn a_derived_limit_is_the_next_multiple() {
    let limit = |multiplier, resolution, millis| {
        TimeRule {
            multiplier,
            resolution,
        }
        .limit_for(Duration::from_millis(millis))
        .as_millis()
    };
    assert_eq!(
        [
            limit(5.0, 1.0, 0),
            limit(5.0, 1.0, 200),
            limit(5.0, 1.0, 201)
        ],
        [1000, 1000, 2000]
    );
    assert_eq!([limit(3.0, 0.1, 100), limit(2.0, 0.1, 151)], [300, 400]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_signature_reads_back(kinds in vec(kind(), 0..4), returns in prop::option::of(kind()), blank in " {0,2}") {
        let method = method(kinds, returns);
        let spaced = "()[],".chars().fold(method.to_string(), |text, mark| text.replace(mark, &format!("{blank}{mark}{blank}")));
        prop_assert_eq!(Method::parse(&spaced, &[]), Ok(method));
    }

    #[test]
    fn whatever_passes_for_a_signature_reads_back(text in r"(int|void|é)[ \[\]]{0,3}f?\(((int|String|é)[ \[\]]{0,3}[ab1]?,?){0,2}\)") {
        if let Ok(method) = Method::parse(&text, &[]) {
            prop_assert_eq!(Method::parse(&method.to_string(), &[]), Ok(method));
        }
    }

    #[test]
    fn a_call_reads_back_with_its_line(arguments in vec(typed_value(), 0..4), above in vec("| |# f 1", 0..3)) {
        let (kinds, arguments): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        let interface = interface("()", &[&method(kinds, None).to_string()]);
        let call = Call { line: above.len() + 1, method: 1, arguments, throws: None };
        let text = [above, vec![call.render(&interface)]].concat().join("\n");
        let constructor = Call::default();
        prop_assert_eq!(calls::parse(&interface, &text), Ok(vec![constructor, call]));
    }

    #[test]
    fn an_answer_keeps_its_value((kind, value) in typed_value()) {
        let interface = interface("()", &[&method([], Some(kind)).to_string()]);
        let (text, mut spelled) = (format!(" {value:#} \n\n").replace('\n', " "), Vec::new());
        let mut answers = Answers::new(&interface, &text);
        interface.methods[1].slots().for_each(|slot| answers.take(1, 1, slot, &mut spelled));
        prop_assert_eq!(answers.finish(), Ok(()));
        prop_assert_eq!(spelled, format!("{value}\n").into_bytes());
    }

    #[test]
    fn a_whole_number_must_fit_its_type(number in any::<i128>(), shift in 0..128) {
        let number = number >> shift;
        let interface = interface("()", &["int f(int a)", "int g(long a)"]);
        prop_assert_eq!(calls::parse(&interface, &format!("f {number}")).is_ok(), i32::try_from(number).is_ok());
        prop_assert_eq!(calls::parse(&interface, &format!("g {number}")).is_ok(), i64::try_from(number).is_ok());
    }

    #[test]
    fn any_text_is_calls_or_names_one_of_its_lines(text in r#"((new|f|g|é|#)( |\[|\]|1|-|,|"|é|\.){0,4}\n){1,3}"#) {
        let interface = interface("()", &["int f(int[] a)", "void g()"]);
        match calls::parse(&interface, &text) {
            Ok(read) => {
                let rendered = calls::render(&interface, &read);
                prop_assert_eq!(calls::render(&interface, &calls::parse(&interface, &rendered).unwrap()), rendered);
            }
            Err(errors) => prop_assert!(errors.iter().all(|(line, _)| (1..=text.lines().count()).contains(line))),
        }
    }
}
