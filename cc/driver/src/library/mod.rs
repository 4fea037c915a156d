//! The C library and the start-up code, compiled member by member as links come to need them.

mod cache;
mod sources;

pub(crate) use sources::{read, read_portable_header};

use crate::compile::{self, Translated};
use crate::embedded_ir;
use crate::{Failed, Language, Log, Options, Source, symbols};
use cache::Cache;
use kiln_diag::{Diagnostic, Severity};
use kiln_image::{Board, Object};
use kiln_ir::{Level, Module};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

pub(crate) fn include_folder() -> PathBuf {
    Path::new(sources::ROOT).join("include")
}

/// The library for one board, built for speed or for size.
pub struct Library {
    options: Options,
    cache: Cache,
    members: Vec<String>,
    /// The member that defines each name, as assembly spells it. Read on first use.
    index: Option<FxHashMap<String, Member>>,
}

/// A position in [`Library::members`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Member(usize);

impl Library {
    pub fn new(board: &Board, level: Level) -> Library {
        let small = level == Level::Os;
        let mut options = Options {
            level: Some(if small { Level::Os } else { Level::O2 }),
            ..Options::new(crate::Machine::Board(Box::new(board.clone())))
        };
        options.front_end.warnings.silent = true;
        let cache = Cache::new((board.arch, board.macros(), small));
        Library { options, cache, members: sources::members(board.arch.name(), small), index: None }
    }

    /// Neither reads nor writes the user's cache.
    pub fn without_cache(self) -> Library {
        Library { cache: Cache::default(), ..self }
    }

    pub(crate) fn find(&mut self, name: &str, log: &mut Log) -> Result<Option<Member>, Failed> {
        if self.index.is_none() {
            let listing = self.cache.get_or_build("index", || self.list_definitions(log))?;
            let mut index = FxHashMap::default();
            for (member, names) in String::from_utf8_lossy(&listing).lines().enumerate() {
                for name in names.split_whitespace() {
                    index.entry(name.to_owned()).or_insert(Member(member));
                }
            }
            self.index = Some(index);
        }
        Ok(self.index.as_ref().and_then(|index| index.get(name).copied()))
    }

    /// The member's IR, unless it can only be linked as machine code.
    pub(crate) fn module(&self, member: Member, log: &mut Log) -> Result<Option<Module>, Failed> {
        let source = self.source(member);
        if source.language.is_assembly() {
            return Ok(None);
        }
        let ir = self.cache.get_or_build(&format!("{}.ir", sources::stem(&source.name)), || {
            let Translated { module, joins_program } =
                compile::translate(&source, &self.options, log)?;
            Ok(if joins_program { embedded_ir::encode(&module, &self.options) } else { Vec::new() })
        })?;
        let unit = embedded_ir::is_current(&ir).then(|| embedded_ir::decode(&source.name, &ir));
        Ok(unit.transpose().map_err(|cause| log.error(cause))?.map(|unit| unit.module))
    }

    pub(crate) fn object(&self, member: Member, log: &mut Log) -> Result<Object, Failed> {
        let source = self.source(member);
        let elf = self.cache.get_or_build(&format!("{}.o", sources::stem(&source.name)), || {
            Ok(Object { ir: None, ..compile::object(&source, &self.options, log)? }.to_elf())
        })?;
        Object::from_elf(&elf).map_err(|cause| log.error(cause.at(&source.name)))
    }

    /// A line for each member, with the names that it defines.
    fn list_definitions(&self, log: &mut Log) -> Result<Vec<u8>, Failed> {
        let lines =
            log.map_parallel((0..self.members.len()).map(Member).collect(), |member, log| {
                let prefix = self.options.back_end().prefix;
                let names: Vec<String> = match self.module(member, log)? {
                    Some(module) => symbols::exports(&module)
                        .map(|(_, symbol)| format!("{prefix}{}", symbol.name()))
                        .collect(),
                    None => self
                        .object(member, log)?
                        .exports()
                        .map(|symbol| symbol.name.clone())
                        .collect(),
                };
                Ok(names.join(" ") + "\n")
            })?;
        Ok(lines.concat().into_bytes())
    }

    fn source(&self, member: Member) -> Source {
        let name = self.members[member.0].clone();
        let text = read(Path::new(&name)).expect("members are embedded files").to_vec();
        Source {
            language: Language::of(Path::new(&name)).expect("members are sources"),
            name,
            text,
        }
    }
}

impl kiln_ld::Library for Library {
    fn member_defining(&mut self, name: &str) -> Result<Option<Object>, Diagnostic> {
        let log = &mut Log::default();
        let object = self
            .find(name, log)
            .and_then(|member| member.map(|member| self.object(member, log)).transpose());
        object.map_err(|Failed| {
            Diagnostic::new(
                Severity::Error,
                format!("the library cannot be built for this board:\n{}", log.render(false)),
            )
        })
    }
}
