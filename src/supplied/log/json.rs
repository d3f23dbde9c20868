//! One line of a JSON log, as Kubernetes' components and zap write it.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Caller, LogLevel, LogRecord};
use crate::supplied::InputLine;

pub fn parse(line: &str, at: &InputLine) -> Option<LogRecord> {
    let mut fields: Map<String, Value> = serde_json::from_str(Some(line).filter(|line| line.starts_with('{'))?).ok()?;
    let message = text(fields.remove("msg")?).trim_end().to_owned();
    let caller = fields.remove("caller").and_then(|caller| Caller::parse(caller.as_str()?));
    let has_verbosity = fields.remove("v").is_some();
    let severity = match fields.remove("level").as_ref().and_then(Value::as_str) {
        Some("warn" | "warning") => LogLevel::Warning,
        Some("error") => LogLevel::Error,
        Some("fatal" | "panic") => LogLevel::Fatal,
        // Kubernetes writes no level: every record but an error has a verbosity.
        None if !has_verbosity => LogLevel::Error,
        _ => LogLevel::Info,
    };
    fields.remove("ts");
    let values = fields.into_iter().map(|(key, value)| (key, text(value))).collect();
    Some(LogRecord { at: at.clone(), pod: None, severity, caller, message, values })
}

fn text(value: Value) -> String {
    if let Value::String(text) = value { text } else { value.to_string() }
}

/// Whether `line` is the beginning of a JSON object.
pub fn is_unfinished(line: &str) -> bool {
    line.starts_with("{\"") && serde_json::from_str::<Value>(line).is_err_and(|error| error.is_eof())
}

/// The line inside a record of Docker's `json-file` driver.
pub fn docker_line(line: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Wrapped {
        log: String,
    }
    let wrapped: Wrapped = serde_json::from_str(Some(line).filter(|line| line.starts_with("{\"log\":"))?).ok()?;
    Some(wrapped.log)
}
