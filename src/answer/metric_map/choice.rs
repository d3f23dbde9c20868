//! Which metric a user means, by a name, a line of an endpoint or a query.

use itertools::Itertools;

use crate::answer::Error;
use crate::model::facts::details::MetricDefinition;
use crate::wording::did_you_mean;

pub(super) fn choose<'d>(
    pasted: &str,
    component: Option<&str>,
    known: &[&'d MetricDefinition],
) -> Result<&'d str, Error> {
    let words = candidate_names(pasted);

    // The closest reading that any word has decides.
    for reading in [has_name, has_series, has_other_name] {
        let fitting = known.iter().filter(|metric| words.iter().any(|word| reading(metric, word)));
        match fitting.filter_map(|metric| metric.name.as_deref()).sorted().dedup().collect_vec()[..] {
            [] => {}
            [name] => return Ok(name),
            ref several => return Err(Error::ambiguous("metric", &words.join(" "), several)),
        }
    }

    let name = words.iter().copied().max_by_key(|word| word.len()).unwrap_or(pasted.trim());
    let help = did_you_mean(name, known.iter().filter_map(|metric| metric.name.as_deref()).sorted())
        + "The metrics that libraries define, such as those of controller-runtime and of work queues, are not read";
    Err(Error::unknown_without_history("metric", name, component, help))
}

fn has_name(metric: &MetricDefinition, word: &str) -> bool {
    metric.name.as_deref() == Some(word)
}

/// Prometheus exposes a histogram or a summary as several series.
fn has_series(metric: &MetricDefinition, word: &str) -> bool {
    let suffix = metric.name.as_ref().and_then(|name| word.strip_prefix(name));
    matches!(
        (metric.kind.as_str(), suffix),
        ("histogram", Some("_bucket")) | ("histogram" | "summary", Some("_sum" | "_count"))
    )
}

/// As its Go source has it.
fn has_other_name(metric: &MetricDefinition, word: &str) -> bool {
    metric.short_name.as_deref() == Some(word)
        || metric.variable.as_ref().is_some_and(|variable| variable.name() == word)
}

/// The words that may name a metric. Labels, numbers and the text of a `# HELP` line do not.
fn candidate_names(pasted: &str) -> Vec<&str> {
    let pasted = pasted.trim_start_matches('\u{feff}').trim();
    if let Some(comment) = pasted.strip_prefix('#') {
        return comment.split_whitespace().skip(1).take(1).collect();
    }

    let (mut in_labels, mut in_quotes, mut is_escaped) = (false, false, false);
    let words = pasted.split(|c: char| {
        match c {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '"' if in_labels => in_quotes = !in_quotes,
            '{' | '}' if !in_quotes => in_labels = c == '{',
            _ => {}
        }
        in_labels || !(c.is_ascii_alphanumeric() || c == '_' || c == ':')
    });
    words.filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')).unique().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_values_and_help_name_no_metric() {
        assert_eq!(candidate_names("a_total{b=\"}c\\\"d\",e=\"f\"} 1.5e+06\r\n"), ["a_total"]);
        assert_eq!(candidate_names("# HELP a_total Counts b_total."), ["a_total"]);
        assert_eq!(candidate_names("rate(a_total{b=\"c\"}[5m])"), ["rate", "a_total"]);
    }

    #[test]
    fn a_name_is_found_whatever_its_labels_hold() {
        let mut random = fastrand::Rng::with_seed(5);
        let pieces = ["x", "{", "}", "\\\"", "\\\\", " ", "é", ",", "#"];
        for _ in 0..500 {
            let value: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert_eq!(candidate_names(&format!("a_total{{b=\"{value}\"}} 3")), ["a_total"]);
        }
    }
}
