//! Finding and reading files: `#include`, `#embed` and `#pragma once`.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use kiln_diag::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dependency, OpenFile, Preprocessor, parenthesized};
use crate::lex::{Kind, Lexer, Punct, Token};
use crate::limits;
use crate::report::{Reported, Result};
use crate::symbol::Symbol;

/// The folder of the files that are embedded in the compiler.
const EMBEDDED: &str = "<kiln>";

#[derive(Default)]
pub struct Files<'a> {
    /// A lexer at the start of each file that has been read.
    loaded: FxHashMap<PathBuf, Lexer<'a>>,
    /// The identities of the files that have said `#pragma once`.
    once: FxHashSet<PathBuf>,
    includes: usize,
    pub dependencies: Vec<Dependency>,
}

/// Where a file was found.
#[derive(Clone, Default)]
pub struct Origin {
    pub path: PathBuf,
    /// The position in the search path at which `#include_next` goes on.
    next_folder: usize,
    system: bool,
    embedded: Option<&'static [u8]>,
}

struct HeaderName {
    name: String,
    angled: bool,
    span: Span,
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn open_main(&mut self, name: &str, text: &[u8]) -> Result<()> {
        let origin = Origin { path: name.into(), ..Origin::default() };
        let lexer = self.load(&origin, text)?;
        self.enter(lexer, origin);
        Ok(())
    }

    pub(super) fn open_synthetic(&mut self, name: &str, text: &str) {
        let file = self.sources.add(name, text.as_bytes());
        self.enter(Lexer::new(self.arena, file, text.as_bytes(), false), Origin::default());
    }

    fn enter(&mut self, lexer: Lexer<'a>, origin: Origin) {
        let outer_conditionals = self.conditionals.len();
        let file =
            OpenFile { lexer, origin, outer_conditionals, presumed_name: None, line_offset: 0 };
        self.open.push(file);
    }

    fn load(&mut self, origin: &Origin, bytes: &[u8]) -> Result<Lexer<'a>> {
        let text = match self.options.input_charset.filter(|_| !origin.path.starts_with(EMBEDDED)) {
            Some(charset) => Cow::Owned(charset.0.decode(bytes).0.into_owned().into_bytes()),
            None => Cow::Borrowed(bytes),
        };
        let file = self.sources.add(origin.path.display().to_string(), &*text);
        if text.len() as u64 > limits::FILE_BYTES {
            let message = format!("this file is larger than {} MiB", limits::FILE_BYTES >> 20);
            return Err(self.report.fatal(Span { file, start: 0, end: 0 }, message));
        }
        if matches!(*text, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
            let message = "this file is in UTF-16; save it as UTF-8 or pass -finput-charset=utf-16";
            return Err(self.report.fatal(Span { file, start: 0, end: 0 }, message));
        }
        if origin.system {
            self.report.mark_system(file);
        }
        let lexer = Lexer::new(self.arena, file, &text, self.options.trigraphs());
        self.files.loaded.insert(origin.path.clone(), lexer.clone());
        Ok(lexer)
    }

    pub(super) fn include_only_once(&mut self) {
        let identity = self.file().origin.identity();
        self.files.once.insert(identity);
    }

    pub(super) fn include(&mut self, directive: Span, next: bool) -> Result<()> {
        let (header, rest) = self.header_line(directive)?;
        self.expect_line_end(&rest);
        self.files.includes += 1;
        if self.open.len() > limits::INCLUDE_DEPTH {
            let message = format!("includes nest more than {} deep", limits::INCLUDE_DEPTH);
            return Err(self.report.fatal(header.span, message));
        }
        if self.files.includes > limits::INCLUDES {
            let message = format!("more than {} files are included", limits::INCLUDES);
            return Err(self.report.fatal(header.span, message));
        }
        let origin = self.find(&header, next).ok_or_else(|| self.not_found(&header))?;
        if !self.files.once.is_empty() && self.files.once.contains(&origin.identity()) {
            return Ok(());
        }
        let lexer = match self.files.loaded.get(&origin.path) {
            Some(lexer) => lexer.clone(),
            None => {
                let bytes = self.read(&origin, header.span, limits::FILE_BYTES + 1)?;
                self.load(&origin, &bytes)?
            }
        };
        self.enter(lexer, origin);
        Ok(())
    }

    /// Reads the rest of an `#include` or `#embed` line: the name, and what follows it.
    fn header_line(&mut self, directive: Span) -> Result<(HeaderName, Vec<Token>)> {
        if let Some((spelling, span)) = self.file().lexer.header_name() {
            return Ok((HeaderName::new(spelling, span), self.rest_of_line()));
        }
        let line = self.rest_of_line();
        let line = self.expand_all(&line, directive)?;
        self.header_tokens(&line, directive).map(|(header, rest)| (header, rest.to_vec()))
    }

    fn header_tokens<'t>(
        &mut self,
        tokens: &'t [Token],
        at: Span,
    ) -> Result<(HeaderName, &'t [Token])> {
        let last = match tokens.first().map(|token| token.spelling(self.names)) {
            Some([b'"', .., b'"']) => Some(0),
            Some(b"<") => tokens.iter().position(|token| token.is(Punct::Greater)),
            _ => None,
        };
        let last = last.ok_or_else(|| self.report.error(at, "expected \"FILE\" or <FILE>"))?;
        let span = tokens[0].span.to(tokens[last].span);
        Ok((HeaderName::new(&self.spell(&tokens[..=last]), span), &tokens[last + 1..]))
    }

    /// Searches beside the current file, which for `-include` means the working folder, and then
    /// the `-I` and system folders.
    fn find(&mut self, header: &HeaderName, next: bool) -> Option<Origin> {
        let current = self.file().origin.clone();
        let options = self.options;
        let look_in = |folder: &Path, next_folder, system| {
            let path = folder.join(&header.name);
            let embedded = path.starts_with(EMBEDDED).then(|| (options.embedded_files)(&path));
            let on_disk = || {
                self.files.loaded.contains_key(&path)
                    || path.metadata().is_ok_and(|it| !it.is_dir())
            };
            let found = embedded.map_or_else(on_disk, |bytes| bytes.is_some());
            found.then_some(Origin { path, next_folder, system, embedded: embedded.flatten() })
        };
        let beside = || look_in(current.path.parent().unwrap_or(Path::new("")), 0, current.system);
        let first = if next { current.next_folder } else { 0 };
        let user = options.include_dirs.iter().map(|folder| (folder, false));
        let system = options.system_dirs.iter().map(|folder| (folder, true));
        let mut folders = user.chain(system).enumerate().skip(first);
        (!header.angled && !next)
            .then(beside)
            .flatten()
            .or_else(|| folders.find_map(|(at, (folder, system))| look_in(folder, at + 1, system)))
    }

    fn not_found(&mut self, header: &HeaderName) -> Reported {
        if matches!(header.name.as_str(), "complex.h" | "stdatomic.h" | "threads.h") {
            return self.report.fatal(header.span, format!("<{}> is not supported", header.name));
        }
        let mut message = format!("cannot find '{}'", header.name);
        let respelled = header.name.to_lowercase().replace('\\', "/");
        if self.find(&HeaderName { name: respelled.clone(), ..*header }, false).is_some() {
            message += &format!("; it is spelled '{respelled}'");
        }
        self.report.fatal(header.span, message)
    }

    /// Reads at most `wanted` bytes of a file.
    fn read(&mut self, origin: &Origin, at: Span, wanted: u64) -> Result<Vec<u8>> {
        if let Some(bytes) = origin.embedded {
            return Ok(bytes[..wanted.min(bytes.len() as u64) as usize].to_vec());
        }
        let dependency = Dependency { path: origin.path.clone(), system: origin.system };
        if !self.files.dependencies.contains(&dependency) {
            self.files.dependencies.push(dependency);
        }
        read_file(&origin.path, wanted).map_err(|error| {
            self.report.fatal(at, format!("cannot read '{}': {error}", origin.path.display()))
        })
    }

    /// The value of `__has_include`, `__has_include_next` or `__has_embed`.
    pub(super) fn has_file(&mut self, query: &str, operand: &[Token], at: Span) -> Result<i64> {
        let (header, _) = self.header_tokens(operand, at)?;
        Ok(match self.find(&header, query == "__has_include_next") {
            Some(origin) if query == "__has_embed" && self.read(&origin, at, 1)?.is_empty() => 2,
            found => found.is_some().into(),
        })
    }

    pub(super) fn embed(&mut self, directive: Span) -> Result<()> {
        let (header, line) = self.header_line(directive)?;
        let [mut prefix, mut suffix, mut if_empty]: [&[Token]; 3] = Default::default();
        let mut limit = limits::TOKENS as u64;
        let mut rest = &line[..];
        while let [name, after @ ..] = rest {
            let Some((value, after)) = parenthesized(after) else {
                return Err(self.report.error(name.span, "expected a parameter such as limit(N)"));
            };
            match self.word(name).trim_matches('_') {
                "prefix" => prefix = value,
                "suffix" => suffix = value,
                "if_empty" => if_empty = value,
                "limit" => limit = limit.min(self.constant(value, name.span)? as u64),
                _ => return Err(self.report.error(name.span, "unknown '#embed' parameter")),
            }
            rest = after;
        }
        let origin = self.find(&header, false).ok_or_else(|| self.not_found(&header))?;
        let bytes = self.read(&origin, header.span, limit)?;
        if bytes.len() * 2 > limits::TOKENS {
            let message = format!("'#embed' takes at most {} bytes", limits::TOKENS / 2);
            return Err(self.report.fatal(header.span, message));
        }
        let numbers: Vec<Token> = (0..=u8::MAX)
            .map(|byte| self.make_token(Kind::Number, byte.to_string().as_bytes(), header.span))
            .collect();
        let comma = Token::new(Kind::Punct(Punct::Comma), Symbol::EMPTY, header.span);
        if bytes.is_empty() {
            self.pending.extend(if_empty.iter().rev());
        } else {
            let list = bytes.iter().rev().flat_map(|&byte| [comma, numbers[usize::from(byte)]]);
            self.pending.extend(suffix.iter().rev().copied().chain(list.skip(1)));
            self.pending.extend(prefix.iter().rev());
        }
        Ok(())
    }
}

impl Origin {
    /// The same for all the paths that lead to one file.
    fn identity(&self) -> PathBuf {
        self.path.canonicalize().unwrap_or_else(|_| self.path.clone())
    }
}

impl HeaderName {
    fn new(spelling: &[u8], span: Span) -> Self {
        let name = String::from_utf8_lossy(&spelling[1..spelling.len() - 1]).into_owned();
        HeaderName { name, angled: spelling[0] == b'<', span }
    }
}

fn read_file(path: &Path, wanted: u64) -> io::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(wanted) as usize);
    file.take(wanted).read_to_end(&mut bytes)?;
    Ok(bytes)
}
