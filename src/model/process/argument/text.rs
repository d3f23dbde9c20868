//! Booleans, numbers, durations and lists, read as Go's standard library reads them.

use std::net::IpAddr;

/// `strconv.ParseBool`.
pub fn boolean(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Some(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Some(false),
        _ => None,
    }
}

/// How an integer may be written.
#[derive(Clone, Copy)]
pub enum Base {
    Ten,
    /// As a Go literal: with a prefix such as `0x`, and with underscores.
    ByPrefix,
}

/// `strconv.ParseInt`.
pub fn signed(text: &str, base: Base, bits: u32) -> Option<i64> {
    let (is_negative, digits) = split_sign(text);
    let size = i128::from(unsigned(digits, base, 64)?);
    let number = if is_negative { -size } else { size };

    let bound = 1 << (bits - 1);
    number.try_into().ok().filter(|_| (-bound..bound).contains(&number))
}

/// `strconv.ParseUint`, which takes no sign.
pub fn unsigned(text: &str, base: Base, bits: u32) -> Option<u64> {
    let text = text.to_ascii_lowercase();
    let (digits, radix) = match base {
        Base::Ten => (text, 10),
        Base::ByPrefix => {
            let (digits, radix) = split_prefix(&text);
            (without_underscores(digits, radix, digits.len() < text.len())?, radix)
        }
    };

    let number = u64::from_str_radix(&digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    (u128::from(number) < 1 << bits).then_some(number)
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

fn split_prefix(text: &str) -> (&str, u32) {
    let mut prefixes = [("0x", 16), ("0b", 2), ("0o", 8), ("0", 8)].into_iter();
    let prefixed = prefixes.find_map(|(prefix, radix)| Some((text.strip_prefix(prefix)?, radix)));
    prefixed.filter(|(digits, _)| !digits.is_empty()).unwrap_or((text, 10))
}

/// `None` unless each underscore stands between two digits. A prefix counts as one.
fn without_underscores(digits: &str, radix: u32, follows_prefix: bool) -> Option<String> {
    let separates_digits = digits.match_indices('_').all(|(position, _)| {
        let before = digits[..position].chars().next_back();
        before.map_or(follows_prefix, |c| c.is_digit(radix))
            && digits[position + 1..].starts_with(|c: char| c.is_digit(radix))
    });
    separates_digits.then(|| digits.replace('_', ""))
}

/// `strconv.ParseFloat`, for which a number that is too large for `bits` is an error.
pub fn float(text: &str, bits: u32) -> Option<f64> {
    let text = text.to_ascii_lowercase();
    let (is_negative, digits) = split_sign(&text);
    let sign = if is_negative { -1.0 } else { 1.0 };
    if text == "nan" {
        return Some(f64::NAN);
    }
    if matches!(digits, "inf" | "infinity") {
        return Some(sign * f64::INFINITY);
    }

    let size = match digits.strip_prefix("0x") {
        Some(digits) => hexadecimal_float(&without_underscores(digits, 16, true)?)?,
        None if digits.starts_with(['-', '+']) => return None,
        None => without_underscores(digits, 10, false)?.parse().ok()?,
    };

    // The digits are kept where they fit, because the machine does not round the constants that they are compared with.
    let rounded = if bits == 32 { f64::from(size as f32) } else { size };
    rounded.is_finite().then_some(sign * if rounded == 0.0 { 0.0 } else { size })
}

/// `1.8p3`, after the `0x`.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let (_, exponent_digits) = split_sign(exponent);
    if whole.len() + fraction.len() == 0 || !exponent_digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }

    let mut digits = whole.chars().chain(fraction.chars());
    let size = digits.try_fold(0.0, |size, digit| Some(size * 16.0 + f64::from(digit.to_digit(16)?)))?;
    let exponent = exponent.parse::<f64>().ok()? - 4.0 * fraction.len() as f64;
    Some(if size == 0.0 { size } else { size * exponent.exp2() })
}

/// `time.ParseDuration`, in nanoseconds.
pub fn duration(text: &str) -> Option<i64> {
    let (is_negative, mut rest) = split_sign(text);
    if rest == "0" {
        return Some(0);
    }

    let mut total = 0;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        total += nanoseconds(number, unit)?;
        rest = after;
        if rest.is_empty() {
            return if is_negative { -total } else { total }.try_into().ok();
        }
    }
}

fn is_numeric(c: char) -> bool {
    c.is_ascii_digit() || c == '.'
}

fn nanoseconds(number: &str, unit: &str) -> Option<i128> {
    let scale: i64 = match unit {
        "ns" => 1,
        "us" | "µs" | "μs" => 1_000,
        "ms" => 1_000_000,
        "s" => 1_000_000_000,
        "m" => 60_000_000_000,
        "h" => 3_600_000_000_000,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if whole.len() + fraction.len() == 0 || fraction.contains('.') {
        return None;
    }

    // Further digits are less than a nanosecond.
    let fraction = &fraction[..fraction.len().min(18)];
    let [whole, parts] = [whole, fraction].map(|digits| format!("0{digits}").parse::<u64>().ok().map(i128::from));
    Some(whole? * i128::from(scale) + parts? * i128::from(scale) / 10_i128.pow(fraction.len() as u32))
}

/// `net.ParseIP`.
pub fn address(text: &str) -> Option<IpAddr> {
    text.parse().ok()
}

/// Whether `net.ParseCIDR` takes it.
pub fn is_network(text: &str) -> bool {
    let Some((start, length)) = text.split_once('/') else { return false };
    let longest = address(start).map(|start| if start.is_ipv4() { 32 } else { 128 });
    unsigned(length, Base::Ten, 64).zip(longest).is_some_and(|(length, longest)| length <= longest)
}

/// The first record of a text, as `encoding/csv` reads it.
#[derive(Debug, Default, PartialEq)]
pub struct CsvRecord {
    pub fields: Vec<String>,
    /// The lines after it, which pflag never reads.
    pub rest: String,
}

/// As in pflag, empty text is an empty list.
pub fn csv(text: &str) -> Option<CsvRecord> {
    if text.is_empty() {
        return Some(CsvRecord::default());
    }
    let text = text.strip_suffix('\r').unwrap_or(text).replace("\r\n", "\n");
    let mut rest = Some(text.trim_start_matches('\n')).filter(|rest| !rest.is_empty())?;

    let mut fields = Vec::new();
    loop {
        let (field, after) = split_field(rest)?;
        fields.push(field);
        match after.strip_prefix(',') {
            Some(next) => rest = next,
            None if after.is_empty() || after.starts_with('\n') => {
                return Some(CsvRecord { fields, rest: after.trim().to_owned() });
            }
            None => return None,
        }
    }
}

fn split_field(text: &str) -> Option<(String, &str)> {
    let Some(mut rest) = text.strip_prefix('"') else {
        let (field, after) = text.split_at(text.find([',', '\n', '"']).unwrap_or(text.len()));
        return Some((field.to_owned(), after));
    };

    let mut field = String::new();
    loop {
        let (part, after) = rest.split_once('"')?;
        field.push_str(part);
        let Some(after_pair) = after.strip_prefix('"') else { return Some((field, after)) };
        field.push('"');
        rest = after_pair;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::library::duration_text;

    #[test]
    fn integers_are_read_as_go_reads_them() {
        let good = ["0", "-12", "+0x1F", "010", "1_000", "0x_f", "-128"];
        assert_eq!(good.map(|text| signed(text, Base::ByPrefix, 64)), [0, -12, 31, 8, 1000, 15, -128].map(Some));
        let bad = ["", "1.0", "08", "_1", "1_", "1__0", "--1", "-+1", " 1", "0x", "0x+1", "128"];
        assert_eq!(bad.map(|text| signed(text, Base::ByPrefix, 8)), [None; 12]);

        assert_eq!(unsigned("010", Base::Ten, 31), Some(10));
        assert_eq!(["-1", "-0", "+1", "1_0", "0x1", "2147483648"].map(|text| unsigned(text, Base::Ten, 31)), [None; 6]);
    }

    #[test]
    fn floats_are_read_as_go_reads_them() {
        let good = ["1_000", "-.5", "1.", "1E3", "0x1.8p1", "1e-50", "+Inf"];
        assert_eq!(good.map(|text| float(text, 32)), [1e3, -0.5, 1.0, 1e3, 3.0, 0.0, f64::INFINITY].map(Some));
        let bad = ["", ".", "1e40", "1_.0", "1e", "0x10", "-nan", "--1", "1f", "1,5"];
        assert_eq!(bad.map(|text| float(text, 32)), [None; 10]);
        assert_eq!(["1e40", "1e400"].map(|text| float(text, 64)), [Some(1e40), None]);
    }

    #[test]
    fn a_printed_duration_is_read_back() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..1000 {
            let nanoseconds = random.i64(..) >> random.u32(..64);
            assert_eq!(duration(&duration_text(nanoseconds)), Some(nanoseconds));
        }
        assert_eq!(["", "7", "s", "1d", "1h5", "soon", ".s", "9999999h", "1s\n"].map(duration), [None; 9]);
    }

    #[test]
    fn a_list_is_the_first_record_of_csv() {
        assert_eq!(csv(r#"a, b,"c,""d""","#).unwrap().fields, ["a", " b", "c,\"d\"", ""]);
        assert_eq!(
            csv("\n\"a\nb\",c\r\nd,\"\n"),
            Some(CsvRecord { fields: vec!["a\nb".into(), "c".into()], rest: "d,\"".into() })
        );
        assert_eq!([r#""a,b"#, r#"a"b"#, r#""a"b"#, "\n"].map(csv), [None, None, None, None]);
    }
}
