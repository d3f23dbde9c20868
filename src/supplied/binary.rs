//! The build information that Go's linker puts in an executable. The file is read and never run.

use object::{FileKind, Object, ObjectSection};

use super::quoted::unquote;
use super::{SuppliedError, SuppliedFile};

const MAGIC: &[u8] = b"\xff Go buildinf:";
const HEADER_SIZE: usize = 32;
const HEADER_ALIGNMENT: usize = 16;
/// Set, in the byte after the magic and the pointer size, when the strings follow the header.
const INLINE_STRINGS: u8 = 2;
/// The module text has a marker of this size at each end.
const FRAME_SIZE: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BuildInfo {
    pub go_version: String,
    /// The import path of the main package.
    pub main_package: Option<String>,
    pub module: Option<String>,
    /// `None` where Go wrote `(devel)`.
    pub module_version: Option<String>,
    /// Each `-X importpath.name=value` of `-ldflags`. Go leaves these out of a build with `-trimpath`.
    pub variables: Vec<(String, String)>,
    pub vcs_revision: Option<String>,
    pub vcs_modified: Option<bool>,
}

impl BuildInfo {
    /// The value that the linker gave to a variable of this name, in whichever package.
    pub fn variable(&self, name: &str) -> Option<&str> {
        let is_named = |symbol: &str| symbol.rsplit('.').next() == Some(name);
        self.variables.iter().rfind(|(symbol, _)| is_named(symbol)).map(|(_, value)| value.as_str())
    }

    fn add_line(&mut self, line: &str) {
        let mut columns = line.split('\t');
        match (columns.next(), columns.next()) {
            (Some("path"), package) => self.main_package = package.map(str::to_owned),
            (Some("mod"), module) => {
                self.module = module.map(str::to_owned);
                self.module_version = columns.next().filter(|version| *version != "(devel)").map(str::to_owned);
            }
            (Some("build"), Some(setting)) => match setting.split_once('=') {
                Some(("vcs.revision", commit)) => self.vcs_revision = Some(commit.to_owned()),
                Some(("vcs.modified", modified)) => self.vcs_modified = modified.parse().ok(),
                Some(("-ldflags", flags)) => self.variables = variables(unquote(flags).as_deref().unwrap_or(flags)),
                _ => {}
            },
            _ => {}
        }
    }
}

pub fn read(input: &SuppliedFile) -> Result<BuildInfo, SuppliedError> {
    let name = || input.name().to_owned();
    let damaged = || SuppliedError::DamagedExecutable(name());
    FileKind::parse(input.bytes()).map_err(|_| SuppliedError::NotExecutable(name()))?;
    let file = object::File::parse(input.bytes()).map_err(|_| damaged())?;

    // PE has no section of its own for it.
    let section = [".go.buildinfo", "__go_buildinfo", ".data"].into_iter().find_map(|name| file.section_by_name(name));
    let data = section.map_or(Ok(&[][..]), |section| section.data()).map_err(|_| damaged())?;
    let start = memchr::memmem::find_iter(data, MAGIC).find(|start| start % HEADER_ALIGNMENT == 0);
    let block = &data[start.ok_or_else(|| SuppliedError::NotGo(name()))?..];

    let (header, strings) = block.split_at_checked(HEADER_SIZE).ok_or_else(damaged)?;
    if header[MAGIC.len() + 1] & INLINE_STRINGS == 0 {
        return Err(SuppliedError::OldGo(name()));
    }
    decode(strings).ok_or_else(damaged)
}

fn decode(strings: &[u8]) -> Option<BuildInfo> {
    let (go_version, rest) = split_string(strings)?;
    let (framed, _) = split_string(rest)?;
    let modules = framed.get(FRAME_SIZE..framed.len().saturating_sub(FRAME_SIZE)).unwrap_or_default();
    let mut info = BuildInfo { go_version: String::from_utf8_lossy(go_version).into_owned(), ..BuildInfo::default() };
    String::from_utf8_lossy(modules).lines().for_each(|line| info.add_line(line));
    Some(info)
}

/// A string that starts with its length as a varint, and what follows it.
fn split_string(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    // Four digits give 256 MiB, more than any list of modules needs.
    let (digits, rest) = bytes.split_at(bytes.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1);
    rest.split_at_checked(digits.iter().rfold(0, |length, digit| length << 7 | usize::from(digit & 0x7f)))
}

fn variables(linker_flags: &str) -> Vec<(String, String)> {
    let mut words = shlex::Shlex::new(linker_flags);
    let mut variables = Vec::new();
    while let Some(word) = words.next() {
        let definition = match word.trim_start_matches('-') {
            "X" => words.next(),
            flag => flag.strip_prefix("X=").map(str::to_owned),
        };
        if let Some((symbol, value)) = definition.as_deref().and_then(|definition| definition.split_once('=')) {
            variables.push((symbol.to_owned(), value.to_owned()));
        }
    }
    variables
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::supplied::input::tests::input;

    const MODULES: &str = "path\texample.org/shop/cmd/till\nmod\texample.org/shop\t(devel)\t\ndep\texample.org/lib\tv1.0.0\th1:x\n\
        build\t-ldflags=\"-s -X example.org/shop/about.tag=v2 -X 'main.note=a b' -X=main.tag=v3\"\n\
        build\tvcs.revision=abc123\nbuild\tvcs.modified=true\n";

    fn block(flags: u8) -> Vec<u8> {
        let frame = [0xf9; FRAME_SIZE];
        let length = MODULES.len() + 2 * FRAME_SIZE;
        let varint = [length as u8 | 0x80, (length >> 7) as u8];
        [MAGIC, &[8, flags], &[0; 16], b"\x08go1.22.1", &varint, &frame, MODULES.as_bytes(), &frame].concat()
    }

    /// A 64-bit ELF file with a table of names and one section.
    fn elf(section: &str, content: &[u8]) -> Vec<u8> {
        let names = format!("\0{section}\0");
        let mut file = vec![0; 256];
        let mut put = |offset: usize, bytes: &[u8]| file[offset..offset + bytes.len()].copy_from_slice(bytes);
        put(0, b"\x7fELF\x02\x01\x01");
        put(40, &[64]);
        put(58, &[64, 0, 3, 0, 1]);
        for (header, name, kind, start, size) in
            [(128, 0, 3, 256, names.len()), (192, 1, 1, 256 + names.len(), content.len())]
        {
            put(header, &[name, 0, 0, 0, kind]);
            put(header + 24, &start.to_le_bytes());
            put(header + 32, &size.to_le_bytes());
        }
        [&file, names.as_bytes(), content].concat()
    }

    #[test]
    fn build_information_is_decoded() {
        let info = read(&input(elf(".go.buildinfo", &block(INLINE_STRINGS)))).unwrap();
        assert_eq!(info.go_version, "go1.22.1");
        assert_eq!(info.main_package.as_deref(), Some("example.org/shop/cmd/till"));
        assert_eq!((info.module.as_deref(), info.module_version.as_deref()), (Some("example.org/shop"), None));
        assert_eq!((info.vcs_revision.as_deref(), info.vcs_modified), (Some("abc123"), Some(true)));
        assert_eq!(["tag", "note", "ag"].map(|name| info.variable(name)), [Some("v3"), Some("a b"), None]);
        let among_data = [&[0; 3], MAGIC, &[0; 15], &block(INLINE_STRINGS)].concat();
        assert_eq!(read(&input(elf(".data", &among_data))), Ok(info));
    }

    #[test]
    fn each_wrong_file_has_its_own_error() {
        let error = |content: &[u8]| read(&input(content)).unwrap_err();
        let name = || "given".to_owned();
        assert_eq!(error(b"#!/bin/sh\necho this is a script\n"), SuppliedError::NotExecutable(name()));
        assert_eq!(error(&elf(".text", b"code")), SuppliedError::NotGo(name()));
        assert_eq!(error(&elf(".go.buildinfo", &block(0))), SuppliedError::OldGo(name()));
        assert_eq!(
            error(&elf(".go.buildinfo", &block(INLINE_STRINGS))[..300]),
            SuppliedError::DamagedExecutable(name())
        );
    }

    #[test]
    fn damaged_files_never_panic() {
        let sound = elf(".go.buildinfo", &block(INLINE_STRINGS));
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..3000 {
            let mut file = sound.clone();
            for _ in 0..4 {
                file[random.usize(..sound.len())] = random.u8(..);
            }
            let _ = read(&input(&file));
            assert!(read(&input(&sound[..random.usize(1..sound.len())])).is_err());
        }
    }
}
