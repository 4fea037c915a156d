//! Loop passes, and the analyses that only they need.
//!
//! | Module | Job |
//! |---|---|
//! | `nest` | Gives every loop a preheader, one latch and exit blocks of its own |
//! | `linear`, `sums` | Integers as sums of scaled terms |
//! | `family`, `count` | Induction variables; how many rounds a loop makes |
//! | `study` | Hands a pass the nest and the sums together |
//! | the others | One pass each |

mod count;
pub mod count_down;
mod family;
pub mod hoist;
pub mod idioms;
mod linear;
mod nest;
pub mod promote;
pub mod rotate;
pub mod rounds;
pub mod stride;
mod study;
mod sums;
pub mod unroll;
pub mod vectorize;
