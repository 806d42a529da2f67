//! The Rust driver, a module of the student's crate. See problem/wire.rs.
//!
//! Each argument's type is inferred from the student's signature, among those that can hold the
//! declared type: `&[&str]`, `&[String]` and `Vec<String>` all take a `String[]`.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::fmt::Write as _;
use std::hash::Hash;
use std::io::{Read, Write};
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

const DEEPEST: usize = 1000;

/// A handout's self-check takes the replies from a file, since not every system can pass a descriptor.
const REPLIES: &str = if cfg!(grader_self_check) {
    "../replies"
} else {
    "/proc/self/fd/3"
};

static MUST_THROW: AtomicBool = AtomicBool::new(false);

/// Whether the call under way is meant to fail.
pub fn must_throw() -> bool {
    MUST_THROW.load(Ordering::Relaxed)
}

/// Ends a case that the student's code does not fit.
pub fn misfit(words: &str) -> ! {
    let _ = std::io::stdout().flush();
    eprintln!("\n[crash]\n{words}");
    std::process::exit(1)
}

/// An `Err` is an exception.
pub fn value_of<T, E>(result: Result<T, E>) -> T {
    match result {
        Ok(value) => value,
        Err(_) if must_throw() => std::panic::resume_unwind(Box::new(())),
        Err(_) => misfit("the call returned an Err"),
    }
}

/// The part of the case that is still to be read.
pub struct Input(&'static [u8]);

impl Input {
    fn bytes(&mut self, count: usize) -> &'static [u8] {
        let (taken, rest) = self.0.split_at(count);
        self.0 = rest;
        taken
    }

    fn word(&mut self) -> i64 {
        let mut word = [0; 8];
        word.copy_from_slice(self.bytes(8));
        i64::from_le_bytes(word)
    }

    /// The word that starts a value which might have been null.
    pub fn size(&mut self) -> usize {
        match self.word() {
            -1 => misfit("missing method: an argument is null, which only an Option can take"),
            size => size as usize,
        }
    }

    fn text(&mut self) -> &'static str {
        let size = self.size();
        std::str::from_utf8(self.bytes(size)).unwrap_or_default()
    }

    /// The next argument, which the interface declares as `D`.
    pub fn take<D, T: Holds<D>>(&mut self) -> T {
        T::read(self)
    }
}

/// A declared array, list or set.
pub struct Array<Item>(PhantomData<Item>);
/// A declared map.
pub struct Dict<Key, Item>(PhantomData<(Key, Item)>);
/// A declared `Integer`, or the like.
pub struct Boxed<Primitive>(PhantomData<Primitive>);
/// A declared `String`.
pub struct Text;
/// One of the interface's records.
pub struct Record<const INDEX: usize>;

/// A declared type whose values may be null.
pub trait Nullable {}
impl<Item> Nullable for Array<Item> {}
impl<Key, Item> Nullable for Dict<Key, Item> {}
impl<Primitive> Nullable for Boxed<Primitive> {}
impl Nullable for Text {}
impl<const INDEX: usize> Nullable for Record<INDEX> {}

/// A type that can take an argument declared as `D`.
pub trait Holds<D> {
    fn read(input: &mut Input) -> Self;
}

macro_rules! primitives {
    ($($declared:ty => $($held:ty),+: $read:expr;)*) => {$($(
        impl Holds<$declared> for $held {
            fn read(input: &mut Input) -> Self {
                let read: fn(i64) -> Self = $read;
                read(input.word())
            }
        }

        impl Holds<Boxed<$declared>> for $held {
            fn read(input: &mut Input) -> Self {
                input.size();
                input.take::<$declared, Self>()
            }
        }
    )+)*};
}

primitives! {
    i32 => i32, i64, isize, u32, u64, usize: |word| word as Self;
    i64 => i64, isize, i128, u64, usize: |word| word as Self;
    f64 => f64: |word| f64::from_bits(word as u64);
    bool => bool: |word| word != 0;
    char => char: |word| char::from(word as u8);
}

macro_rules! holds {
    ($([$($generics:tt)*] $declared:ty => $held:ty: |$input:ident| $read:expr;)*) => {$(
        impl<$($generics)*> Holds<$declared> for $held {
            fn read($input: &mut Input) -> Self {
                $read
            }
        }
    )*};
}

fn items<D, T: Holds<D>, All: std::iter::FromIterator<T>>(input: &mut Input) -> All {
    (0..input.size()).map(|_| T::read(input)).collect()
}

fn entries<DK, DV, K: Holds<DK>, V: Holds<DV>, All: std::iter::FromIterator<(K, V)>>(
    input: &mut Input,
) -> All {
    (0..input.size())
        .map(|_| (K::read(input), V::read(input)))
        .collect()
}

holds! {
    [] Text => &'static str: |input| input.text();
    [] Text => String: |input| input.text().to_owned();
    [D, T: Holds<D>] Array<D> => Vec<T>: |input| items(input);
    [D, T: Holds<D>] Array<D> => VecDeque<T>: |input| items(input);
    [D, T: Holds<D>] Array<D> => LinkedList<T>: |input| items(input);
    [D, T: Holds<D> + Eq + Hash] Array<D> => HashSet<T>: |input| items(input);
    [D, T: Holds<D> + Ord] Array<D> => BTreeSet<T>: |input| items(input);
    [D, T: Holds<D>] Array<D> => &'static [T]: |input| Vec::leak(items(input));
    [D, T: Holds<D>] Array<D> => &'static mut [T]: |input| Vec::leak(items(input));
    [DK, DV, K: Holds<DK> + Eq + Hash, V: Holds<DV>] Dict<DK, DV> => HashMap<K, V>: |input| entries(input);
    [DK, DV, K: Holds<DK> + Ord, V: Holds<DV>] Dict<DK, DV> => BTreeMap<K, V>: |input| entries(input);
    [D, T: Holds<D>] D => &'static T: |input| Box::leak(Box::new(T::read(input)));
    [D, T: Holds<D>] D => &'static mut T: |input| Box::leak(Box::new(T::read(input)));
    [D, T: Holds<D>] D => Box<T>: |input| Box::new(T::read(input));
    [D, T: Holds<D>] D => Rc<T>: |input| Rc::new(T::read(input));
    [D, T: Holds<D>] D => RefCell<T>: |input| RefCell::new(T::read(input));
    [D: Nullable, T: Holds<D>] D => Option<T>: |input| {
        if input.0.starts_with(&[255; 8]) {
            input.word();
            None
        } else {
            Some(T::read(input))
        }
    };
}

/// A value in JSON.
#[derive(Default)]
pub struct Json {
    text: String,
    depth: usize,
    is_too_deep: bool,
}

impl Json {
    /// The JSON of one answer.
    pub fn of(value: &dyn Answer) -> String {
        let mut json = Self::default();
        value.show(&mut json);
        if json.is_too_deep {
            return "\"<a value with a cycle in it, or over 1000 deep>\"".into();
        }
        json.text
    }

    /// Writes the items as an array.
    pub fn list<T: Answer>(&mut self, items: impl IntoIterator<Item = T>) {
        self.is_too_deep |= self.depth == DEEPEST;
        if self.is_too_deep {
            return;
        }
        self.depth += 1;
        self.text.push('[');
        for (index, item) in items.into_iter().enumerate() {
            self.text.push_str(if index > 0 { "," } else { "" });
            item.show(self);
        }
        self.text.push(']');
        self.depth -= 1;
    }

    /// Writes values of different types as an array.
    pub fn parts(&mut self, parts: &[&dyn Answer]) {
        self.list(parts);
    }

    fn map<K: Answer, V: Answer>(&mut self, entries: impl IntoIterator<Item = (K, V)>) {
        self.text.push_str("{\"\":");
        self.list(entries);
        self.text.push('}');
    }

    fn plain(&mut self, value: impl std::fmt::Debug) {
        let _ = write!(self.text, "{value:?}");
    }

    fn quoted(&mut self, text: &str) {
        self.text.push('"');
        for c in text.chars() {
            if c < ' ' || c == '"' || c == '\\' {
                let _ = write!(self.text, "\\u{:04x}", c as u32);
            } else {
                self.text.push(c);
            }
        }
        self.text.push('"');
    }
}

/// A type that can be written as JSON.
pub trait Answer {
    fn show(&self, json: &mut Json);
}

macro_rules! answers {
    (one [$($generics:tt)*] $kind:ty: |$value:ident, $json:ident| $show:expr) => {
        impl<$($generics)*> Answer for $kind {
            fn show(&self, $json: &mut Json) {
                let $value = self;
                $show
            }
        }
    };
    ($($generics:tt $($kind:ty),+: |$value:ident, $json:ident| $show:expr;)*) => {$($(
        answers!(one $generics $kind: |$value, $json| $show);
    )+)*};
}

answers! {
    [] i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, bool: |value, json| json.plain(value);
    [] f32, f64: |value, json| match value.is_finite() {
        true => json.plain(value),
        false => json.quoted(&value.to_string().replace("inf", "Infinity")),
    };
    [] str, String: |text, json| json.quoted(text);
    [] char: |letter, json| json.quoted(&letter.to_string());
    [T: Answer] [T], Vec<T>, VecDeque<T>, LinkedList<T>, HashSet<T>, BTreeSet<T>: |items, json| json.list(items);
    [T: Answer, const N: usize] [T; N]: |items, json| json.list(items);
    [K: Answer, V: Answer] HashMap<K, V>, BTreeMap<K, V>: |entries, json| json.map(entries);
    [A: Answer, B: Answer] (A, B): |pair, json| json.parts(&[&pair.0, &pair.1]);
    [A: Answer, B: Answer, C: Answer] (A, B, C): |parts, json| json.parts(&[&parts.0, &parts.1, &parts.2]);
    [T: Answer + ?Sized] &T, &mut T, Box<T>, Rc<T>: |held, json| (**held).show(json);
    [T: Answer] RefCell<T>: |held, json| held.borrow().show(json);
    [T: Answer, E] Result<T, E>: |result, json| value_of(result.as_ref()).show(json);
    [T: Answer] Option<T>: |held, json| match held {
        Some(value) => value.show(json),
        None => json.text.push_str("null"),
    };
}

/// On a reference to a result that is no answer, this method wins over [`Succeeded`]'s where it can.
pub trait MayHaveFailed {
    fn grader_check(&self);
}

impl<T, E> MayHaveFailed for Result<T, E> {
    fn grader_check(&self) {
        value_of(self.as_ref());
    }
}

/// Any other result that is no answer.
pub trait Succeeded {
    fn grader_check(&self) {}
}

impl<T> Succeeded for &T {}

/// The object that the calls are made on.
pub struct Object<Class>(Option<Class>);

impl<Class> Object<Class> {
    /// The old object must not count against the new one's memory.
    pub fn make(&mut self, make: impl FnOnce() -> Class) -> String {
        if must_throw() {
            make();
        } else {
            self.0 = None;
            self.0 = Some(make());
        }
        String::new()
    }

    /// The object, which every case makes first.
    pub fn get(&mut self) -> &mut Class {
        self.0
            .as_mut()
            .unwrap_or_else(|| misfit("there is no object"))
    }
}

/// Makes one method's call, and gives its line.
pub type Arm<Class> = fn(&mut Object<Class>, &mut Input) -> String;

fn mark_printing() -> std::io::Result<()> {
    std::io::stdout().write_all(b"\x01\x02\x01")?;
    std::io::stdout().flush()
}

/// Hands each call to its method's arm.
pub fn make_calls<Class>(arms: &[Arm<Class>]) -> std::io::Result<()> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let mut side = std::fs::OpenOptions::new().write(true).open(REPLIES)?;
    let tell = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // A starter's `todo!()` is no answer.
        if panic.to_string().contains("not yet implemented") {
            MUST_THROW.store(false, Ordering::Relaxed);
        }
        if !must_throw() {
            tell(panic);
        }
    }));
    let (mut input, mut object, mut answers) = (Input(bytes.leak()), Object(None), String::new());
    input.text();
    let (flush_every, count) = (input.word(), input.word());
    for call in 1..=count {
        let word = input.word();
        MUST_THROW.store(word & 1 != 0, Ordering::Relaxed);
        if word & 2 != 0 {
            mark_printing()?;
        }
        let make =
            std::panic::AssertUnwindSafe(|| arms[word as usize >> 2](&mut object, &mut input));
        match std::panic::catch_unwind(make) {
            Ok(line) => answers += &line,
            Err(_) if must_throw() => answers += "!*",
            Err(_) => std::process::exit(101),
        }
        if word & 2 != 0 {
            mark_printing()?;
        }
        answers.push('\n');
        if call % flush_every == 0 || call == count {
            side.write_all(answers.as_bytes())?;
            answers.clear();
        }
    }
    // Freeing the student's objects is off the clock.
    std::process::exit(0)
}
