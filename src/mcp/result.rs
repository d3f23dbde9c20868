//! An answer as a tool's result, small enough for a model's context.

use std::collections::BTreeMap;

use itertools::Itertools;
use miette::{IntoDiagnostic, ensure};
use rmcp::model::{CallToolResult, ContentBlock};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::answer::Reply;
use crate::answer::document::Document;
use crate::render::{fit, text, view};

/// In bytes, for the text and for the JSON.
const LIMIT: usize = 50_000;
/// In bytes, for an error's message and for its advice.
const ERROR_LIMIT: usize = 2_000;
const ADVICE: &str = "Narrow the question, as with `component`, or run the karmap command for all of it.";

#[derive(Serialize, Deserialize)]
pub struct Capped {
    texts: Vec<String>,
    json: String,
}

impl Capped {
    pub fn of(reply: &dyn Reply) -> miette::Result<Self> {
        let whole = reply.json().and_then(|json| serde_json::from_str(&json)).into_diagnostic()?;
        let json = capped(&whole, LIMIT).to_string();
        ensure!(json.len() <= LIMIT, help = "send a text in parts", "the answer is larger than {LIMIT} bytes");
        let plain = |document: &Document| anstream::adapter::strip_str(&text::render(document, None)).to_string();
        let described = fit::within(LIMIT, &view::whole(reply.document()), ADVICE, plain);
        Ok(Self { texts: reply.verbatim().map(str::to_owned).into_iter().chain([described]).collect(), json })
    }

    pub fn into_result(self) -> miette::Result<CallToolResult> {
        let mut result = CallToolResult::success(self.texts.into_iter().map(ContentBlock::text).collect());
        result.structured_content = Some(serde_json::from_str(&self.json).into_diagnostic()?);
        Ok(result)
    }
}

/// A result and not a protocol error, so that the model reads it and can ask better.
pub fn refusal(error: &miette::Report) -> CallToolResult {
    let help = error.help().map(|help| help.to_string());
    let text = [error.to_string()].into_iter().chain(help).map(|part| brief(&part)).join("\n");
    CallToolResult::error(vec![ContentBlock::text(text)])
}

/// An error may quote an argument of any length. Its own words are at the two ends.
pub fn brief(text: &str) -> String {
    if text.len() <= ERROR_LIMIT {
        return text.to_owned();
    }
    let (end, start) =
        (text.floor_char_boundary(ERROR_LIMIT / 2), text.ceil_char_boundary(text.len() - ERROR_LIMIT / 2));
    format!("{} … ({} bytes left out) … {}", &text[..end], start - end, &text[start..])
}

/// The longest lists lose their ends, and `cut` counts what each lost.
fn capped(whole: &Value, limit: usize) -> Value {
    let shortened = |most: usize| {
        let mut cut = BTreeMap::new();
        let mut data = shorten(whole, most, "", &mut cut);
        data["cut"] = json!(cut);
        data
    };
    let fits = |data: &Value| data.to_string().len() <= limit;
    if fits(whole) {
        whole.clone()
    } else {
        shortened(fit::largest(longest_list(whole), |most| fits(&shortened(most))))
    }
}

fn longest_list(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(longest_list).fold(items.len(), usize::max),
        Value::Object(fields) => fields.values().map(longest_list).max().unwrap_or(0),
        _ => 0,
    }
}

fn shorten(value: &Value, most: usize, path: &str, cut: &mut BTreeMap<String, usize>) -> Value {
    match value {
        Value::Array(items) => {
            if items.len() > most {
                *cut.entry(path.to_owned()).or_default() += items.len() - most;
            }
            items.iter().take(most).map(|item| shorten(item, most, path, cut)).collect()
        }
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key, shorten(field, most, &format!("{path}/{key}"), cut))).collect()
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_kept_and_what_is_cut_add_up() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..50 {
            let sizes = [random.usize(..300), random.usize(..300)];
            let whole = json!({"maps": sizes.map(|size| json!({"items": vec!["item"; size]})), "few": [1, 2]});
            let limit = random.usize(200..3000);
            let data = capped(&whole, limit);
            let kept: usize = [0, 1].iter().map(|map| data["maps"][map]["items"].as_array().unwrap().len()).sum();
            assert!(data.to_string().len() <= limit && data["few"] == whole["few"]);
            assert_eq!(kept + data["cut"]["/maps/items"].as_u64().unwrap_or(0) as usize, sizes[0] + sizes[1]);
        }
    }
}
