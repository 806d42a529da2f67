//! The Rust driver, a module of the student's crate. See problem/wire.rs.
//!
//! Each argument's type is inferred from the student's signature, among those that can hold the
//! declared type: `&[&str]`, `&[String]` and `Vec<String>` all take a `String[]`.

use std::fmt::Write as _;
use std::io::{Read, Write};
use std::marker::PhantomData;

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

    fn text(&mut self) -> &'static str {
        let size = self.word() as usize;
        std::str::from_utf8(self.bytes(size)).unwrap_or_default()
    }

    /// The next argument, which the interface declares as `Declared`.
    pub fn take<Declared, T: Holds<Declared>>(&mut self) -> T {
        T::read(self)
    }
}

/// A declared array.
pub struct Array<Item>(PhantomData<Item>);

/// A type that can take an argument declared as `Declared`.
pub trait Holds<Declared> {
    fn read(input: &mut Input) -> Self;
}

/// A type that can be written as JSON.
pub trait Answer {
    fn show(&self, line: &mut String);
}

macro_rules! holds {
    ($($declared:ty => $held:ty, $read:expr;)*) => {$(
        impl Holds<$declared> for $held {
            fn read(input: &mut Input) -> Self {
                let read: fn(&mut Input) -> Self = $read;
                read(input)
            }
        }
    )*};
}

holds! {
    i32 => i32, |input| input.word() as i32;
    i32 => i64, Input::word;
    i32 => usize, |input| input.word() as usize;
    i64 => i64, Input::word;
    f64 => f64, |input| f64::from_bits(input.word() as u64);
    bool => bool, |input| input.word() != 0;
    char => char, |input| char::from(input.word() as u8);
    String => &'static str, Input::text;
    String => String, |input| input.text().to_owned();
}

impl<Item, T: Holds<Item>> Holds<Array<Item>> for Vec<T> {
    fn read(input: &mut Input) -> Self {
        (0..input.word()).map(|_| T::read(input)).collect()
    }
}

impl<Item, T: Holds<Item>> Holds<Array<Item>> for &'static [T] {
    fn read(input: &mut Input) -> Self {
        input.take::<Array<Item>, Vec<T>>().leak()
    }
}

impl<Item, T: Holds<Item>> Holds<Array<Item>> for &'static Vec<T> {
    fn read(input: &mut Input) -> Self {
        Box::leak(Box::new(input.take::<Array<Item>, Vec<T>>()))
    }
}

macro_rules! plain_answers {
    ($($kind:ty),*) => {$(
        impl Answer for $kind {
            fn show(&self, line: &mut String) {
                let _ = write!(line, "{self}");
            }
        }
    )*};
}

plain_answers!(i32, i64, isize, u32, u64, usize, bool);

impl Answer for () {
    fn show(&self, line: &mut String) {
        line.push_str("null");
    }
}

impl Answer for f64 {
    fn show(&self, line: &mut String) {
        if self.is_finite() {
            let _ = write!(line, "{self:?}");
        } else {
            self.to_string().replace("inf", "Infinity").show(line);
        }
    }
}

impl Answer for str {
    fn show(&self, line: &mut String) {
        line.push('"');
        for c in self.chars() {
            if c < ' ' || c == '"' || c == '\\' {
                let _ = write!(line, "\\u{:04x}", c as u32);
            } else {
                line.push(c);
            }
        }
        line.push('"');
    }
}

impl Answer for String {
    fn show(&self, line: &mut String) {
        self.as_str().show(line);
    }
}

impl Answer for char {
    fn show(&self, line: &mut String) {
        self.to_string().show(line);
    }
}

impl<T: Answer> Answer for [T] {
    fn show(&self, line: &mut String) {
        line.push('[');
        for (index, item) in self.iter().enumerate() {
            if index > 0 {
                line.push(',');
            }
            item.show(line);
        }
        line.push(']');
    }
}

impl<T: Answer> Answer for Vec<T> {
    fn show(&self, line: &mut String) {
        self.as_slice().show(line);
    }
}

impl<T: Answer + ?Sized> Answer for &T {
    fn show(&self, line: &mut String) {
        (**self).show(line);
    }
}

/// Ends a case that calls a method which the struct lacks.
pub fn missing(what: &str) -> ! {
    let _ = std::io::stdout().flush();
    eprintln!("\n[crash]\nmissing method: {what}");
    std::process::exit(1)
}

/// Hands each call to `dispatch`, with its method's index and the line for its answer.
pub fn make_calls(mut dispatch: impl FnMut(i64, &mut Input, &mut String)) -> std::io::Result<()> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let mut side = std::fs::OpenOptions::new()
        .write(true)
        .open("/proc/self/fd/3")?;
    let mut input = Input(bytes.leak());
    input.text();
    let (flush_every, count) = (input.word(), input.word());
    let mut answers = String::new();
    for call in 1..=count {
        dispatch(input.word(), &mut input, &mut answers);
        answers.push('\n');
        if call % flush_every == 0 || call == count {
            side.write_all(answers.as_bytes())?;
            answers.clear();
        }
    }
    // Freeing the student's objects is off the clock.
    std::process::exit(0)
}
