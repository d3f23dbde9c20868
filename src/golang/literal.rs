//! The values of Go's number, rune and string literals.

pub fn integer(text: &str) -> Option<i64> {
    let digits = text.replace('_', "").to_ascii_lowercase();
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        Some(("0o", rest)) => (8, rest),
        Some(_) if digits.starts_with('0') => (8, digits.as_str()),
        _ => (10, digits.as_str()),
    };
    i64::from_str_radix(digits, radix).ok()
}

pub fn float(text: &str) -> Option<f64> {
    text.replace('_', "").parse().ok()
}

/// The content of a string or rune literal, given with its quotes.
pub fn string(text: &str) -> Option<String> {
    let mut rest = text.get(1..text.len().checked_sub(1)?)?;
    if text.starts_with('`') {
        return Some(rest.replace('\r', ""));
    }

    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let number = |digits: std::ops::Range<usize>, radix| u32::from_str_radix(escape.get(digits)?, radix).ok();
        let length = match escape.bytes().next()? {
            letter @ (b'x' | b'0'..=b'7') => {
                bytes.push(if letter == b'x' { number(1..3, 16) } else { number(0..3, 8) }? as u8);
                3
            }
            letter @ (b'u' | b'U') => {
                let length = if letter == b'u' { 5 } else { 9 };
                bytes.extend(char::from_u32(number(1..length, 16)?)?.to_string().bytes());
                length
            }
            letter => {
                let index = b"abfnrtv\\'\"".iter().position(|known| *known == letter)?;
                bytes.push(b"\x07\x08\x0c\n\r\t\x0b\\'\""[index]);
                1
            }
        };
        rest = &escape[length..];
    }

    bytes.extend(rest.bytes());
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The fixed text before, between and after the verbs of a `fmt` format.
pub fn format_fragments(format: &str) -> Vec<String> {
    let (mut fragments, mut current, mut rest) = (Vec::new(), String::new(), format);
    while let Some((plain, directive)) = rest.split_once('%') {
        let verb = directive.trim_start_matches(|c: char| c.is_ascii_digit() || "+-#.*[]".contains(c));
        current += plain;
        match verb.chars().next() {
            Some(letter) if letter.is_ascii_alphabetic() => {
                fragments.push(std::mem::take(&mut current));
                rest = &verb[1..];
            }
            _ => {
                current.push('%');
                rest = directive.strip_prefix('%').unwrap_or(directive);
            }
        }
    }
    fragments.push(current + rest);
    fragments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_in_every_base() {
        let values = ["0", "42", "1_000", "0x1F", "0o17", "0644", "0b101"].map(integer);
        assert_eq!(values, [0, 42, 1000, 31, 15, 420, 5].map(Some));
        assert_eq!(integer("99999999999999999999"), None);
    }

    #[test]
    fn escapes() {
        assert_eq!(string(r#""a\n\"\\\x41\101\u00e9\xc3\xa9""#).unwrap(), "a\n\"\\AAéé");
        assert_eq!(string("`a\\n\r\nb`").unwrap(), "a\\n\nb");
        assert_eq!(string(r#""\x4""#), None);
    }
}
