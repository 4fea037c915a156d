//! What passes need to know beyond the shape of the control flow.

mod alias;
mod arguments;
pub mod bounds;
mod facts;
mod memory;
mod ranges;

pub use alias::{Aliases, Anchor, Extent, Location, Region};
pub use arguments::Arguments;
pub use bounds::Bounds;
pub use facts::{Class, Effects, Facts, Summary};
pub use memory::{base_symbol, destination, for_each_pointer_flow, is_volatile, source};
pub use ranges::{Ranges, Widener};
