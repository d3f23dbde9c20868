//! The interpreter's log, which shows a contributor why a value is unknown.

use std::io::Write;

use log::LevelFilter;

use crate::render::printable;

const VARIABLE: &str = "KARMAP_LOG";

/// Logs to standard error if the environment asks for it, and says whether it does.
pub fn start() -> bool {
    let Some(setting) = std::env::var(VARIABLE).ok().filter(|setting| !setting.is_empty()) else { return false };
    let (level, wanted) = level_and_text(&setting);
    let wanted = wanted.to_owned();

    let mut logger = env_logger::Builder::new();
    logger.filter_module(env!("CARGO_CRATE_NAME"), level).format(move |output, record| {
        // It quotes the checkout.
        let line = printable(&record.args().to_string());
        if line.contains(&wanted) { writeln!(output, "{line}") } else { Ok(()) }
    });
    level > LevelFilter::Off && logger.try_init().is_ok()
}

/// From `LEVEL`, `LEVEL/TEXT` or `TEXT`. Unlike env_logger's own filters, the text may be a path.
fn level_and_text(setting: &str) -> (LevelFilter, &str) {
    let (level, text) = setting.split_once('/').unwrap_or((setting, ""));
    level.parse().map_or((LevelFilter::Debug, setting), |level| (level, text))
}
