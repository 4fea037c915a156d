//! Addresses in the user's terms.

use std::fmt;

use kiln_image::Image;
use kiln_isa::Arch;

/// An address, with what the image knows about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub address: u32,
    /// The function or datum by its name in C, and the offset into it.
    pub symbol: Option<(String, u32)>,
    pub line: Option<(String, u32)>,
}

impl Place {
    pub fn new(image: &Image, address: u32) -> Self {
        let symbol = image.symbol_at(address);
        Self {
            address,
            symbol: symbol.map(|symbol| {
                (source_name(image.arch(), &symbol.name).to_owned(), address - symbol.address)
            }),
            line: image.line_at(address).map(|(file, line)| (file.to_owned(), line)),
        }
    }
}

/// A symbol's name without the underscore that C names gain on the MC6800. Names that begin with two
/// are left alone, as the runtime's are written that way in assembly.
pub(crate) fn source_name(arch: Arch, name: &str) -> &str {
    name.strip_prefix(arch.c_prefix()).filter(|rest| !rest.starts_with('_')).unwrap_or(name)
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:#06x}", self.address)?;
        match &self.symbol {
            Some((name, 0)) => write!(f, " in {name}")?,
            Some((name, offset)) => write!(f, " in {name}+{offset:#x}")?,
            None => {}
        }
        match &self.line {
            Some((file, line)) => write!(f, " ({file}:{line})"),
            None => Ok(()),
        }
    }
}
