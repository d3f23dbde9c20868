//! The lines of a log of any size, whichever way they end.

use std::io::{self, BufRead, BufReader, Read};

/// In bytes. The rest of a longer line is passed over.
pub const LINE_LIMIT: usize = 1 << 20;

pub struct LogLine {
    pub text: String,
    pub number: u32,
    pub is_terminated: bool,
}

pub struct LogLines<R> {
    reader: R,
    number: u32,
    /// A line feed that comes next belongs to the line before.
    follows_return: bool,
}

pub fn lines(log: impl Read) -> LogLines<impl BufRead> {
    let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(log);
    LogLines { reader: BufReader::with_capacity(1 << 16, decoded), number: 0, follows_return: false }
}

impl<R: BufRead> LogLines<R> {
    fn read(&mut self) -> io::Result<Option<LogLine>> {
        if std::mem::take(&mut self.follows_return) && self.reader.fill_buf()?.starts_with(b"\n") {
            self.reader.consume(1);
        }

        let mut bytes = Vec::new();
        let is_terminated = loop {
            let buffer = self.reader.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            bytes.extend_from_slice(&buffer[..length.min(LINE_LIMIT - bytes.len())]);
            self.follows_return = end.is_some_and(|end| buffer[end] == b'\r');

            self.reader.consume(length + usize::from(end.is_some()));
            if end.is_some() || length == 0 {
                break end.is_some();
            }
        };
        if bytes.is_empty() && !is_terminated {
            return Ok(None);
        }

        self.number = self.number.saturating_add(1);
        Ok(Some(LogLine { text: plain(bytes), number: self.number, is_terminated }))
    }
}

/// Without a terminal's colours, and a web page's hard spaces.
fn plain(bytes: Vec<u8>) -> String {
    let text = String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    if memchr::memchr2(0x1b, 0xa0, text.as_bytes()).is_none() {
        return text;
    }
    anstream::adapter::strip_str(&text).to_string().replace('\u{a0}', " ")
}

impl<R: BufRead> Iterator for LogLines<R> {
    type Item = io::Result<LogLine>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
