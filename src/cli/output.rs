//! `--output FORMAT=FILE`: further formats of one answer.

use std::fs;
use std::path::{self, PathBuf};
use std::str::FromStr;

use clap::ValueEnum;
use itertools::Itertools;
use miette::{bail, miette};

use crate::render::Format;

#[derive(Clone)]
pub struct Output {
    pub format: Format,
    path: PathBuf,
}

impl FromStr for Output {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = text.split_once('=').filter(|(_, path)| !matches!(*path, "" | "-"));
        let output = parsed
            .and_then(|(name, path)| Some(Self { format: Format::from_str(name, true).ok()?, path: path.into() }));
        output.ok_or_else(|| {
            format!("write FORMAT=FILE, where FORMAT is one of {}", Format::value_variants().iter().join(", "))
        })
    }
}

impl Output {
    /// A message names no folder of the user's machine.
    fn name(&self) -> impl std::fmt::Display {
        self.path.file_name().unwrap_or_default().display()
    }

    pub fn write(&self, text: &str) -> miette::Result<()> {
        fs::write(&self.path, anstream::adapter::strip_str(text).to_string())
            .map_err(|error| miette!("cannot write {}: {}", self.name(), error.kind()))
    }
}

/// Refuses, before any work is done, to lose a file's content. An empty file has none: `mktemp` and CI make those.
pub fn check(outputs: &[Output], overwrites: bool) -> miette::Result<()> {
    if let Some(output) = outputs.iter().duplicates_by(|output| path::absolute(&output.path).ok()).next() {
        bail!(help = "give each format a file of its own", "--output names {} twice", output.name());
    }
    let has_content = |output: &&Output| output.path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
    match outputs.iter().find(has_content) {
        Some(output) if !overwrites => bail!(help = "--overwrite replaces it", "{} exists already", output.name()),
        _ => Ok(()),
    }
}
