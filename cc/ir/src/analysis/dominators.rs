//! The dominator tree, by Cooper, Harvey and Kennedy's iteration over the reverse postorder.

use super::Cfg;
use crate::{Block, IdVec};

pub struct Dominators {
    /// The reachable blocks in a depth-first walk of the tree: each is followed by all it dominates.
    pub preorder: Vec<Block>,
    parent: IdVec<Block, Option<Block>>,
    /// The run of `preorder` that a block dominates.
    subtree: IdVec<Block, (u32, u32)>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let parent = immediate_dominators(cfg);
        let mut size = IdVec::filled(1, cfg.block_count());
        for &block in cfg.order.iter().rev() {
            if let Some(parent) = parent[block] {
                size[parent] += size[block];
            }
        }
        // Each subtree's end grows as its children, which come later in the order, take their runs.
        let mut subtree = IdVec::filled((0, 0), cfg.block_count());
        let mut preorder = cfg.order.clone();
        for &block in &cfg.order {
            let start = parent[block].map_or(0, |parent| subtree[parent].1);
            if let Some(parent) = parent[block] {
                subtree[parent].1 += size[block];
            }
            subtree[block] = (start, start + 1);
            preorder[start as usize] = block;
        }
        Dominators { preorder, parent, subtree }
    }

    /// The immediate dominator. The entry and unreachable blocks have none.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parent[block]
    }

    /// Whether every path to the reachable block `b` passes `a`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        (self.subtree[a].0..self.subtree[a].1).contains(&self.subtree[b].0)
    }

    /// The nearest block that dominates both.
    pub fn common(&self, mut a: Block, b: Block) -> Block {
        while let Some(parent) = self.parent[a].filter(|_| !self.dominates(a, b)) {
            a = parent;
        }
        a
    }
}

fn immediate_dominators(cfg: &Cfg) -> IdVec<Block, Option<Block>> {
    const UNKNOWN: u32 = u32::MAX;
    let mut parent = vec![UNKNOWN; cfg.order.len()];
    parent[0] = 0;
    // A climb that meets an earlier one for the same block can find nothing new. Without this, a
    // ladder of early exits takes quadratic time.
    let (mut climbed, mut visit) = (vec![0u64; cfg.order.len()], 0);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, &block) in cfg.order.iter().enumerate().skip(1) {
            visit += 1;
            let positions = cfg.predecessors(block).iter().map(|&block| cfg.position(block));
            let known = positions.filter(|&position| parent[position as usize] != UNKNOWN);
            let common = known.reduce(|mut common, mut other| {
                while common != other {
                    if common > other {
                        common = parent[common as usize];
                    } else if std::mem::replace(&mut climbed[other as usize], visit) == visit {
                        break;
                    } else {
                        other = parent[other as usize];
                    }
                }
                common
            });
            let common = common.unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut parent[index], common) != common;
        }
    }
    let mut blocks = IdVec::filled(None, cfg.block_count());
    for (&block, &parent) in cfg.order.iter().zip(&parent).skip(1) {
        blocks[block] = Some(cfg.order[parent as usize]);
    }
    blocks
}
