//! A relocatable object in memory: what the assembler makes and the linker takes.

use kiln_isa::Arch;

use crate::Relocation;

/// An index into [`Object::sections`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SectionId(pub u32);

/// An index into [`Object::symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolId(pub u32);

impl SectionId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl SymbolId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    pub arch: Arch,
    /// The source file, as messages and the map should name it.
    pub name: String,
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
    /// The paths that [`LineRow::file`] indexes.
    pub files: Vec<String>,
    pub stack_notes: Vec<StackNote>,
    pub vectors: Vec<Vector>,
    /// The operand of a Motorola `END`, which starts a program that has no start-up code.
    pub entry: Option<SymbolId>,
    /// The compiler's IR, for whole-program optimization. Only the driver looks inside.
    pub ir: Option<Vec<u8>>,
}

impl Object {
    pub fn new(arch: Arch, name: impl Into<String>) -> Self {
        Self {
            arch,
            name: name.into(),
            sections: Vec::new(),
            symbols: Vec::new(),
            files: Vec::new(),
            stack_notes: Vec::new(),
            vectors: Vec::new(),
            entry: None,
            ir: None,
        }
    }

    pub fn add_section(&mut self, section: Section) -> SectionId {
        self.sections.push(section);
        SectionId(self.sections.len() as u32 - 1)
    }

    pub fn add_symbol(&mut self, symbol: Symbol) -> SymbolId {
        self.symbols.push(symbol);
        SymbolId(self.symbols.len() as u32 - 1)
    }

    pub fn section(&self, id: SectionId) -> &Section {
        &self.sections[id.index()]
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.index()]
    }

    /// The symbols that this object defines for others.
    pub fn exports(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.iter().filter(|symbol| symbol.is_defined() && symbol.binding != Binding::Local)
    }

    /// The symbols that this object takes from others.
    pub fn imports(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.iter().filter(|symbol| !symbol.is_defined())
    }
}

/// What a section holds, which decides where it goes and how start-up treats it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SectionKind {
    Text,
    Rodata,
    Data,
    Bss,
    NoInit,
    /// Initialized data in the MC6800's direct page.
    DirectData,
    DirectBss,
    DirectNoInit,
}

impl SectionKind {
    pub const ALL: [Self; 8] = [
        Self::Text,
        Self::Rodata,
        Self::Data,
        Self::Bss,
        Self::NoInit,
        Self::DirectData,
        Self::DirectBss,
        Self::DirectNoInit,
    ];

    /// The usual name of such a section.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => ".text",
            Self::Rodata => ".rodata",
            Self::Data => ".data",
            Self::Bss => ".bss",
            Self::NoInit => ".noinit",
            Self::DirectData => ".zpdata",
            Self::DirectBss => ".zp",
            Self::DirectNoInit => ".zpnoinit",
        }
    }

    /// The kind that a name such as `.text` or `.text.main` implies.
    pub fn of_name(name: &str) -> Option<Self> {
        let is_prefix = |kind: &Self| {
            name.strip_prefix(kind.name())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        Self::ALL.into_iter().find(is_prefix)
    }

    /// Whether the section has bytes in the file, and not only a size.
    pub fn has_contents(self) -> bool {
        matches!(self, Self::Text | Self::Rodata | Self::Data | Self::DirectData)
    }

    pub fn is_writable(self) -> bool {
        !matches!(self, Self::Text | Self::Rodata)
    }

    pub fn is_direct(self) -> bool {
        matches!(self, Self::DirectData | Self::DirectBss | Self::DirectNoInit)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub name: String,
    pub kind: SectionKind,
    /// Equal to `data.len()` if the kind has contents; otherwise `data` is empty.
    pub size: u32,
    pub data: Vec<u8>,
    /// A power of two.
    pub align: u32,
    /// A fixed address, from `ORG`. Such a section is always kept.
    pub address: Option<u32>,
    /// Kept even if nothing refers to it.
    pub keep: bool,
    /// May not cross a 256-byte page.
    pub same_page: bool,
    /// The assembler's promise that bytes may be deleted: every branch, alignment or distance that
    /// shortening a site would change has a relocation.
    pub relaxable: bool,
    /// The assembler's promise that nothing but branches counts on the distances in it.
    pub divisible: bool,
    /// In order of offset.
    pub relocations: Vec<Relocation>,
    /// In order of offset. Each row lasts until the next.
    pub lines: Vec<LineRow>,
}

impl Section {
    pub fn new(name: impl Into<String>, kind: SectionKind) -> Self {
        Self {
            name: name.into(),
            kind,
            size: 0,
            data: Vec::new(),
            align: 1,
            address: None,
            keep: false,
            same_page: false,
            relaxable: false,
            divisible: false,
            relocations: Vec::new(),
            lines: Vec::new(),
        }
    }

    /// The line row that covers `offset`.
    pub fn line_at(&self, offset: u32) -> Option<&LineRow> {
        self.lines[..self.lines.partition_point(|row| row.offset <= offset)].last()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineRow {
    pub offset: u32,
    /// An index into [`Object::files`].
    pub file: u32,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Local,
    Global,
    /// Gives way to a global definition. Undefined, it is zero and brings in no library member.
    Weak,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Label,
    Function,
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Undefined,
    Absolute(u32),
    InSection { section: SectionId, offset: u32 },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub binding: Binding,
    pub kind: SymbolKind,
    pub definition: Definition,
    pub size: u32,
}

impl Symbol {
    pub fn new(name: impl Into<String>, binding: Binding, definition: Definition) -> Self {
        Self { name: name.into(), binding, kind: SymbolKind::Label, definition, size: 0 }
    }

    pub fn is_defined(&self) -> bool {
        self.definition != Definition::Undefined
    }

    /// Whether it exists only for relocations to name, and stays out of images and maps.
    pub fn is_unlisted(&self) -> bool {
        self.binding == Binding::Local && (self.name.is_empty() || self.name.starts_with(".L"))
    }
}

/// How much stack a function uses itself. Its callees, and what a call or an interrupt pushes to enter
/// it, are not counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackNote {
    pub function: SymbolId,
    /// `None` if the amount is known only at run time.
    pub bytes: Option<u32>,
}

/// A request to point one of the board's vectors at a handler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vector {
    pub name: String,
    pub handler: SymbolId,
}
