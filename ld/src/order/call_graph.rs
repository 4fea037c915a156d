//! The static call graph of a group, read from its relocations.
//!
//! Its nodes are *chains*: units joined so that a jump at the end of one lands on the next, where
//! relaxation can delete it. Chains are numbered as a depth-first walk from the first unit meets them.

use kiln_isa::Arch;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::loops;
use crate::groups::Unit;
use crate::program::{Program, Target, is_transfer};
use crate::{PIECES_PER_TASK, relax};

pub struct Chain {
    pub units: SmallVec<[usize; 2]>,
    pub size: u64,
}

/// A place in a chain.
#[derive(Clone, Copy)]
pub struct Spot {
    pub chain: usize,
    pub offset: u64,
}

/// A call or jump from one chain to another.
pub struct Call {
    pub from: Spot,
    pub to: Spot,
    /// The number of loops round it, on PSM3D.
    pub depth: u32,
}

pub struct CallGraph {
    pub chains: Vec<Chain>,
    /// In order of their callers.
    pub calls: Vec<Call>,
}

impl CallGraph {
    pub fn new(program: &Program, units: &[Unit]) -> Self {
        let mut unit_of = vec![None; program.piece_count()];
        for (index, unit) in units.iter().enumerate() {
            unit.pieces.iter().for_each(|piece| unit_of[piece.index()] = Some(index));
        }
        let survey = |unit: &Unit| Survey::new(program, unit, &unit_of);
        let surveys: Vec<_> = units.par_iter().with_min_len(PIECES_PER_TASK).map(survey).collect();
        let mut spots = vec![Spot { chain: 0, offset: 0 }; units.len()];
        let mut chains = Vec::new();
        for chain in chains_in_walk_order(&surveys) {
            let mut size = 0;
            for &unit in &chain {
                spots[unit] = Spot { chain: chains.len(), offset: size };
                size += surveys[unit].size;
            }
            chains.push(Chain { units: chain, size });
        }
        let in_chain =
            |at: Spot| Spot { offset: spots[at.chain].offset + at.offset, ..spots[at.chain] };
        let calls = chains.iter().flat_map(|chain| &chain.units).flat_map(|&unit| {
            surveys[unit].calls.iter().map(move |&(offset, to, depth)| Call {
                from: in_chain(Spot { chain: unit, offset }),
                to: in_chain(to),
                depth,
            })
        });
        Self { calls: calls.filter(|call| call.from.chain != call.to.chain).collect(), chains }
    }
}

/// What the graph needs to know of one unit. It is read in order, since the walk is not.
#[derive(Default)]
struct Survey {
    size: u64,
    /// The unit that its last instruction jumps to.
    tail_target: Option<usize>,
    /// The units that it refers to.
    neighbours: SmallVec<[u32; 4]>,
    /// Each call's offset, its target with a unit's number for the chain, and its depth.
    calls: Vec<(u64, Spot, u32)>,
}

impl Survey {
    fn new(program: &Program, unit: &Unit, unit_of: &[Option<usize>]) -> Self {
        let mut survey = Self::default();
        for &piece in &unit.pieces {
            let mut depths = None;
            survey.tail_target = None;
            for (relocation, target) in program.references(piece) {
                let Target::Piece { piece: callee, offset } = target else { continue };
                let Some(chain) = unit_of[callee.index()].filter(|_| callee != piece) else {
                    continue;
                };
                survey.neighbours.push(chain as u32);
                if is_transfer(relocation) {
                    let depths = depths.get_or_insert_with(|| match program.arch() {
                        Arch::Psm3d => loops::depths(program, piece),
                        Arch::Mc6800 => Vec::new(),
                    });
                    let depth = depths.get(relocation.offset as usize / 4).copied().unwrap_or(0);
                    let from = survey.size + u64::from(relocation.offset);
                    survey.calls.push((from, Spot { chain, offset: offset.into() }, depth));
                    survey.tail_target =
                        relax::is_tail_jump(program, piece, relocation).then_some(chain);
                }
            }
            survey.size += u64::from(relax::likely_size(program.section(piece)));
        }
        survey
    }
}

fn chains_in_walk_order(units: &[Survey]) -> Vec<SmallVec<[usize; 2]>> {
    let mut is_claimed = vec![false; units.len()];
    let mut claim = |unit: usize| unit != 0 && !std::mem::replace(&mut is_claimed[unit], true);
    let next: Vec<Option<usize>> =
        units.iter().map(|unit| unit.tail_target.filter(|&next| claim(next))).collect();

    // Claimed units wait for their chain's head. Those left at the end jump round in a circle.
    let mut work: Vec<(usize, bool)> = (0..units.len()).rev().map(|unit| (unit, true)).collect();
    work.extend((0..units.len()).rev().map(|unit| (unit, false)));
    let mut is_done = vec![false; units.len()];
    let mut chains = Vec::new();
    while let Some((head, even_if_claimed)) = work.pop() {
        if is_done[head] || is_claimed[head] && !even_if_claimed {
            continue;
        }
        let followers = std::iter::successors(Some(head), |&unit| next[unit]);
        let chain: SmallVec<[usize; 2]> =
            followers.take_while(|&unit| !std::mem::replace(&mut is_done[unit], true)).collect();
        let neighbours = chain.iter().flat_map(|&unit| &units[unit].neighbours);
        work.extend(neighbours.rev().map(|&unit| (unit as usize, false)));
        chains.push(chain);
    }
    chains
}
