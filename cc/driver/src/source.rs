//! A file to translate, and its language.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Pl0,
    /// The compiler's IR as text.
    Ir,
    Assembly,
    AssemblyWithPreprocessor,
}

impl Language {
    /// The language that a file's name implies, if it is a source. Letter case matters only in `.S`.
    pub fn of(path: &Path) -> Option<Language> {
        match path.extension()?.to_str()? {
            "S" => Some(Language::AssemblyWithPreprocessor),
            ending => match ending.to_ascii_lowercase().as_str() {
                "c" | "i" | "h" => Some(Language::C),
                "pl0" => Some(Language::Pl0),
                "ir" => Some(Language::Ir),
                "s" | "asm" => Some(Language::Assembly),
                _ => None,
            },
        }
    }

    /// The largest source.
    pub fn max_bytes(self) -> u64 {
        if self.is_assembly() { kiln_as::MAX_FILE_BYTES } else { kiln_c::FILE_BYTES }
    }

    pub fn is_assembly(self) -> bool {
        matches!(self, Language::Assembly | Language::AssemblyWithPreprocessor)
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    /// Its path, for messages and for finding what it includes.
    pub name: String,
    pub text: Vec<u8>,
    pub language: Language,
}
