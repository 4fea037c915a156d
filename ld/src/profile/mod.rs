//! Layout from a profile, on PSM3D.
//!
//! | Module | Job |
//! |---|---|
//! | `translate` | Carries a profile over to code that was compiled again |
//! | `measured` | Matches the profile with a draft layout |
//! | `blocks`, `chains`, `parts` | If the hot code exceeds the cache, choose a new order for each function's blocks |
//! | `rewrite`, `split` | Make a section of each chain |
//! | `arrange`, `neighbours` | Order the sections, and join the small ones |
//! | `reuse`, `conflicts` | Choose their offsets in the cache |

mod arrange;
mod blocks;
mod chains;
mod conflicts;
mod measured;
mod neighbours;
mod parts;
mod reuse;
mod rewrite;
mod split;
mod translate;

use kiln_image::{Profile, SectionId};
use rustc_hash::FxHashMap;

use crate::groups::Unit;
use crate::program::{PieceId, Program};
pub use measured::report_stale;
pub use split::split;
pub use translate::translate;

#[derive(Clone, Debug)]
pub struct Guide {
    pub profile: Profile,
    /// Whether the compiler has used this profile too. Functions are then expected to differ from those
    /// measured, with the code that ran moved to their fronts.
    pub was_recompiled: bool,
}

/// A module and one of its sections. Unlike a piece's number, this holds when sections are added.
type Home = (usize, SectionId);

/// Some of a section's bytes, counted after relaxation.
#[derive(Clone, Copy)]
struct Stretch {
    home: Home,
    offset: u32,
    size: u32,
}

/// What a profile says about the program's sections.
#[derive(Default)]
pub struct Heat {
    /// The sampled code, in the order in which it ran.
    samples: Vec<Stretch>,
    /// Code and data, with the instructions run or the accesses made there.
    uses: Vec<(Stretch, u64)>,
    /// Whether the offsets in those are exact, and not a guess about recompiled code.
    is_exact: bool,
    /// Whether the hot code is larger than the cache.
    is_crowded: bool,
    /// The size after relaxation of each section that was used, and all its uses.
    totals: FxHashMap<Home, (u32, u64)>,
}

fn home(program: &Program, piece: PieceId) -> Home {
    let module = program.module_index(piece);
    (module, SectionId(piece.0 - program.piece(module, SectionId(0)).0))
}

impl Heat {
    /// Adds up `uses` by section, given the sections' sizes.
    fn add_up(&mut self, size_of: impl Fn(Home) -> u32) {
        self.totals.clear();
        for &(Stretch { home, .. }, count) in &self.uses {
            let (_, total) = self.totals.entry(home).or_insert_with(|| (size_of(home), 0));
            *total = total.saturating_add(count);
        }
    }

    fn size_and_uses(&self, program: &Program, unit: &Unit) -> (u64, u64) {
        let totals = unit.pieces.iter().filter_map(|&piece| self.totals.get(&home(program, piece)));
        totals.fold((0, 0), |(size, uses), total| {
            (size + u64::from(total.0), total.1.saturating_add(uses))
        })
    }

    /// Uses for each KiB; zero only if there were none.
    pub fn density(&self, program: &Program, unit: &Unit) -> u64 {
        let (size, uses) = self.size_and_uses(program, unit);
        uses.saturating_mul(1024).div_ceil(size.max(1))
    }
}
