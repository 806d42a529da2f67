//! Reads check.data.

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;
pub type Pairs = Vec<(String, Vec<u8>)>;

const DAMAGED: &str = "check.data is damaged; get the handout again";

pub struct Plan {
    data: Vec<u8>,
    at: usize,
}

impl Plan {
    pub fn new(data: Vec<u8>) -> Outcome<Self> {
        let mut plan = Self { data, at: 0 };
        if plan.take(16)? != b"self-check 1\r\n\0\n" || plan.word()? != plan.data.len() as i64 {
            return Err(DAMAGED.into());
        }
        Ok(plan)
    }

    fn take(&mut self, size: usize) -> Outcome<&[u8]> {
        let taken = self.data[self.at..].get(..size).ok_or(DAMAGED)?;
        self.at += size;
        Ok(taken)
    }

    pub fn word(&mut self) -> Outcome<i64> {
        let mut word = [0; 8];
        word.copy_from_slice(self.take(8)?);
        Ok(i64::from_le_bytes(word))
    }

    pub fn raw(&mut self) -> Outcome<Vec<u8>> {
        let size = self.word()?;
        Ok(self.take(size as usize)?.to_vec())
    }

    pub fn text(&mut self) -> Outcome<String> {
        Ok(String::from_utf8(self.raw()?)?)
    }

    pub fn list<T>(&mut self, item: impl Fn(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        (0..self.word()?).map(|_| item(self)).collect()
    }

    pub fn texts(&mut self) -> Outcome<Vec<String>> {
        self.list(Self::text)
    }

    pub fn pairs(&mut self) -> Outcome<Pairs> {
        self.list(|plan| Ok((plan.text()?, plan.raw()?)))
    }
}

pub fn with_changes(text: &[u8], changes: &[(String, Vec<u8>)]) -> String {
    let change = |text: String, (old, new): &(String, Vec<u8>)| {
        text.replace(old, &String::from_utf8_lossy(new))
    };
    changes
        .iter()
        .fold(String::from_utf8_lossy(text).into_owned(), change)
}
