//! Compiled pieces of the library, kept between runs.
//!
//! The cache only saves time. Each entry appears whole or not at all and starts with a checksum, and one
//! that is missing, damaged or cannot be written is built again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(Default)]
pub struct Cache {
    folder: Option<PathBuf>,
}

impl Cache {
    /// The cache for everything built with the settings in `key` by this version of the compiler.
    pub fn new(key: impl Hash) -> Cache {
        let variable =
            |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user_cache =
            || variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let root = variable("KILN_CACHE").or_else(|| Some(user_cache()?.join("kiln")));
        Cache {
            folder: root
                .map(|root| root.join(format!("{}-{:016x}", crate::FINGERPRINT, hash(key)))),
        }
    }

    pub fn get_or_build<E>(
        &self,
        name: &str,
        build: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        if let Some(bytes) = self.read(name) {
            return Ok(bytes);
        }
        let bytes = build()?;
        // A full disk or a read-only home costs the next run some time, and nothing more.
        let _ = self.write(name, &bytes);
        Ok(bytes)
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        let stored = fs::read(self.folder.as_ref()?.join(name)).ok()?;
        let (checksum, bytes) = stored.split_first_chunk()?;
        (u64::from_le_bytes(*checksum) == hash((name, bytes))).then(|| bytes.to_vec())
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Option<()> {
        let folder = self.folder.as_ref()?;
        fs::create_dir_all(folder).ok()?;
        let stored = [&hash((name, bytes)).to_le_bytes(), bytes].concat();
        kiln_image::write_atomically(&folder.join(name), &stored, &[] as &[&Path]).ok()
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
