//! A file that the user named, and places in it.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::SuppliedError;

/// The content of a supplied file, and its name without the folder.
pub struct SuppliedFile {
    name: Arc<str>,
    bytes: Vec<u8>,
}

impl SuppliedFile {
    pub const SIZE_LIMIT: u64 = 512 << 20;

    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self, SuppliedError> {
        let (name, reader) = Self::open(path)?;
        match path.metadata().map_or(0, |found| found.len()) {
            size if size > Self::SIZE_LIMIT => Err(SuppliedError::TooLarge(name)),
            size => Self::fill(&name, reader, Vec::with_capacity(size as usize)),
        }
    }

    /// Its name without the folder, and its content.
    pub fn open(path: &Path) -> Result<(String, Box<dyn Read>), SuppliedError> {
        if path == Path::new("-") {
            return Ok(("stdin".to_owned(), Box::new(io::stdin())));
        }
        if path.is_dir() {
            return Err(SuppliedError::Unreadable("the given path".to_owned(), io::ErrorKind::IsADirectory));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, "?");
        let file = File::open(path).map_err(|error| SuppliedError::Unreadable(name.clone(), error.kind()))?;
        Ok((name, Box::new(file)))
    }

    /// Reads content that has no path. `name` is what messages call it.
    pub fn from_reader(name: &str, reader: impl Read) -> Result<Self, SuppliedError> {
        Self::fill(name, reader, Vec::new())
    }

    fn fill(name: &str, reader: impl Read, mut bytes: Vec<u8>) -> Result<Self, SuppliedError> {
        match reader.take(Self::SIZE_LIMIT + 1).read_to_end(&mut bytes) {
            Err(error) => Err(SuppliedError::Unreadable(name.to_owned(), error.kind())),
            Ok(0) => Err(SuppliedError::Empty(name.to_owned())),
            Ok(size) if size as u64 > Self::SIZE_LIMIT => Err(SuppliedError::TooLarge(name.to_owned())),
            Ok(_) => Ok(Self { name: name.into(), bytes }),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn text(&self) -> Result<String, SuppliedError> {
        self.decoded().map(Cow::into_owned)
    }

    /// Without what pasting does to a text: a lone carriage return ends a line, a hard space is a space, and a
    /// terminal's colours are gone.
    pub fn pasted_text(&self) -> Result<Cow<'_, str>, SuppliedError> {
        let mut text = self.decoded()?;
        if memchr::memchr_iter(b'\r', text.as_bytes()).any(|at| !text[at + 1..].starts_with('\n')) {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        if text.contains('\x1b') {
            text = anstream::adapter::strip_str(&text).to_string().into();
        }
        Ok(if text.contains('\u{a0}') { text.replace('\u{a0}', " ").into() } else { text })
    }

    fn decoded(&self) -> Result<Cow<'_, str>, SuppliedError> {
        let (text, ..) = encoding_rs::UTF_8.decode(&self.bytes);
        if text.trim().is_empty() {
            Err(SuppliedError::Empty(self.name().to_owned()))
        } else if text.bytes().take(512).any(|byte| byte == 0) {
            Err(SuppliedError::NotText(self.name().to_owned()))
        } else {
            Ok(text)
        }
    }

    pub fn at(&self, line: u32) -> InputLine {
        InputLine { file: self.name.clone(), line }
    }
}

/// One line of a supplied file: `pod.yaml:12`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, JsonSchema)]
#[schemars(with = "String")]
pub struct InputLine {
    file: Arc<str>,
    pub line: u32,
}

impl InputLine {
    pub fn first_of(file: &str) -> Self {
        Self { file: file.into(), line: 1 }
    }
}

impl fmt::Display for InputLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Serialize for InputLine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn input(content: impl AsRef<[u8]>) -> SuppliedFile {
        SuppliedFile::from_reader("given", content.as_ref()).unwrap()
    }

    #[test]
    fn messages_name_the_cause_and_no_folder() {
        let folder = tempfile::tempdir().unwrap();
        let message =
            |name: &str| SuppliedFile::read(&folder.path().join(name)).and_then(|input| input.text()).unwrap_err();
        for (name, content) in [("empty", ""), ("blank", "\u{feff} \r\n"), ("packed", "\x1f\0\0")] {
            std::fs::write(folder.path().join(name), content).unwrap();
        }
        File::create(folder.path().join("huge")).unwrap().set_len(SuppliedFile::SIZE_LIMIT + 1).unwrap();
        assert_eq!(
            ["empty", "blank", "packed", "huge", "absent", ""].map(|name| message(name).to_string()),
            [
                "empty is empty",
                "blank is empty",
                "packed is not a text file",
                "huge is larger than 512 MiB",
                "cannot read absent: entity not found",
                "cannot read the given path: is a directory",
            ]
        );
    }
}
