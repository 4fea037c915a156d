//! Passes that look at the whole module.

pub mod bounds;
pub mod calls;
mod data_use;
pub mod dead_symbols;
pub mod duplicates;
pub mod effects;
mod flow;
pub mod globals;
pub mod inline;
pub mod profile;
pub mod signatures;
