//! Parses every Go file of a checkout outside `vendor/`, and lists those with errors.
//!
//! `cargo run --release --example parse_errors -- DIR`

use karmap::internals::{GoFile, Snapshot};

fn main() -> miette::Result<()> {
    let folder = std::env::args_os().nth(1).unwrap_or_else(|| ".".into());
    let snapshot = Snapshot::open(folder.as_ref(), None, |_| true, &Default::default())?;
    let (mut files, mut decls, mut errors) = (0, 0, 0);
    for path in snapshot.files_under("") {
        if !path.as_str().ends_with(".go") || path.as_str().starts_with("vendor/") {
            continue;
        }
        let file = GoFile::new(snapshot.read(&path).unwrap_or_default());
        let outlined: Vec<_> = file.candidates().map(|(.., name)| name).collect();
        for decl in file.decls() {
            decls += 1;
            if !outlined.contains(&&*decl.name) {
                errors += 1;
                println!("{}: the outline lacks {}", path.at(decl.line), decl.name);
            }
        }
        for error in file.errors() {
            errors += 1;
            println!("{}: {}", path.at(error.line), error.what);
        }
        files += 1;
    }
    println!("{files} files, {decls} declarations, {errors} errors");
    Ok(())
}
