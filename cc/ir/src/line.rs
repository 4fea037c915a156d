//! Source lines, and the marks that tell the instructions of one line apart.

/// A line of `Module::files[file]`. Line 0 means unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Line {
    pub file: u32,
    pub line: u32,
}

/// A marked line's number holds this bit, then the mark, and then the source line.
const MARKED: u32 = 1 << 31;
const LINE_BITS: u32 = 20;

impl Line {
    /// A line that stands for one instruction of this one. It goes wherever lines go, so an image's line
    /// table then tells which machine code each instruction became. Marks repeat after 2,048.
    pub fn marked(self, mark: u32) -> Line {
        let has_room = (1..1 << LINE_BITS).contains(&self.line);
        if has_room { Line { line: MARKED | mark << LINE_BITS | self.line, ..self } } else { self }
    }

    pub fn unmarked(self) -> Line {
        Line { line: Self::unmarked_number(self.line), ..self }
    }

    pub fn unmarked_number(line: u32) -> u32 {
        if line & MARKED == 0 { line } else { line % (1 << LINE_BITS) }
    }
}
