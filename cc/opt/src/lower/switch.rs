//! Lowers a switch to a search among clusters of cases.
//!
//! A cluster is a range of numbers with one target, a set of them that a bit mask can tell, or a
//! stretch dense enough for a table. The search is binary, and linear among the last few. It tracks
//! the bounds that it has established, and tests no bound twice. A table is left as a switch on
//! every number from zero up, whose default is a dead end.

use crate::context::Context;
use crate::scalar::cfg::is_dead_end;
use kiln_ir::{
    BinaryOp, Block, CaseOdds, Condition, Cost, Edge, Function, Terminator, Type, Value,
};

const MOST_LINEAR: usize = 3;
const LEAST_TABLE_RANGES: usize = 4;
/// A table has at most this many entries for each range.
const SPARSEST_TABLE: u64 = 6;
const LEAST_MASK_RANGES: usize = 3;
/// Bounds the look-ahead past a gap in search of a dense stretch.
const PATIENCE: usize = 64;

/// The numbers `low..=high`, all with one target.
#[derive(Clone)]
struct Range {
    low: u64,
    high: u64,
    edge: Edge,
    /// How often the search ends here. Without a profile, all ranges are equally likely.
    weight: usize,
}

enum Cluster<'a> {
    Single(&'a Range),
    Mask(&'a [Range]),
    Table(&'a [Range]),
}

struct Search<'a> {
    function: &'a mut Function,
    subject: Value,
    word: Type,
    default: Edge,
    odds: Option<Box<CaseOdds>>,
    /// Numbers that match no case never occur.
    exhaustive: bool,
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    let mut changed = false;
    for block in std::mem::take(&mut function.order) {
        function.order.push(block);
        let Terminator::Switch { value, cases, default, odds } = &function.blocks[block].terminator
        else {
            continue;
        };
        let ranges = ranges(cases.clone(), default, odds.as_deref());
        let (value, default, odds) = (*value, default.clone(), odds.clone());
        function.current_line = function.blocks[block].line;
        let (ty, word) = (function.ty(value), context.target.word());
        let exhaustive = is_dead_end(function, default.target);
        let subject = function.at(block).resize(ty.max(word), value, false);
        let clusters = clusters(&ranges, context, ty.max(word));
        let mut search = Search { function, subject, word, default, odds, exhaustive };
        search.among(block, &clusters, (0, ty.mask()));
        changed = true;
    }
    changed
}

fn ranges(mut cases: Vec<(u64, Edge)>, default: &Edge, odds: Option<&CaseOdds>) -> Vec<Range> {
    cases.retain(|(_, edge)| edge != default);
    cases.sort_by_key(|case| case.0);
    let mut ranges: Vec<Range> = vec![];
    for (number, edge) in cases {
        let measured = odds.map(|odds| odds.of(Some(number)) as usize);
        match ranges.last_mut() {
            Some(last) if last.high + 1 == number && last.edge == edge => {
                (last.high, last.weight) = (number, last.weight + measured.unwrap_or(0))
            }
            _ => ranges.push(Range {
                low: number,
                high: number,
                edge,
                weight: measured.unwrap_or(1),
            }),
        }
    }
    ranges
}

/// Whether a table over these ranges beats comparisons of a subject of type `ty`.
fn table_pays(ranges: &[Range], context: &Context, ty: Type) -> bool {
    let (target, count) = (context.target, ranges.len() as u32);
    let entries = (ranges[ranges.len() - 1].high - ranges[0].low) as u32 + 1;
    let table = Cost { cycles: 0, bytes: entries * target.data_model().layout.pointer.bytes() };
    let test = target.branch_cost(ty);
    let search =
        Cost { cycles: test.cycles * (count.ilog2() + 1), bytes: test.bytes * (count + count / 4) };
    ranges.len() >= LEAST_TABLE_RANGES
        && context.weigh(target.table_jump_cost() + table) < context.weigh(search)
}

fn clusters<'a>(mut ranges: &'a [Range], context: &Context, ty: Type) -> Vec<Cluster<'a>> {
    let entries_per_range = if context.for_size { 2 } else { SPARSEST_TABLE };
    let shift = context.target.binary_cost(BinaryOp::Shr, Type::I32, None);
    let masks_pay = shift.cycles <= context.target.branch_cost(ty).cycles;
    let mut clusters = vec![];
    while let Some(first) = ranges.first() {
        let masked = ranges
            .iter()
            .take_while(|next| next.edge == first.edge && next.high - first.low < 32)
            .count();
        let mut dense = 1;
        for (count, last) in (1..).zip(ranges) {
            if last.high - first.low < count as u64 * entries_per_range {
                dense = count;
            } else if count > dense + PATIENCE {
                break;
            }
        }
        let (cluster, count) = match (masked, dense) {
            (LEAST_MASK_RANGES.., _) if masks_pay && masked >= dense => {
                (Cluster::Mask(&ranges[..masked]), masked)
            }
            _ if table_pays(&ranges[..dense], context, ty) => {
                (Cluster::Table(&ranges[..dense]), dense)
            }
            _ => (Cluster::Single(first), 1),
        };
        clusters.push(cluster);
        ranges = &ranges[count..];
    }
    clusters
}

impl Cluster<'_> {
    fn ranges(&self) -> &[Range] {
        match self {
            Cluster::Single(range) => std::slice::from_ref(range),
            Cluster::Mask(ranges) | Cluster::Table(ranges) => ranges,
        }
    }

    fn bounds(&self) -> (u64, u64) {
        let ranges = self.ranges();
        (ranges[0].low, ranges[ranges.len() - 1].high)
    }
}

fn weight(clusters: &[Cluster]) -> usize {
    clusters.iter().flat_map(Cluster::ranges).map(|range| range.weight).sum()
}

impl Search<'_> {
    /// Ends `block` with the search among `clusters`, for a subject that is within `known`.
    fn among(&mut self, block: Block, clusters: &[Cluster], known: (u64, u64)) {
        if clusters.len() > MOST_LINEAR {
            let (below, above) = clusters.split_at(self.middle(clusters));
            let pivot = above[0].bounds().0;
            let (low, high) = (self.function.add_block(), self.function.add_block());
            let is_below = self.compare(block, Condition::ULt, self.subject, pivot);
            self.branch(
                block,
                is_below,
                (Edge::to(low), weight(below)),
                (Edge::to(high), weight(above)),
            );
            self.among(low, below, (known.0, pivot - 1));
            self.among(high, above, (pivot, known.1));
        } else if let Some((cluster, rest)) = clusters.split_first() {
            self.try_cluster(block, cluster, rest, known);
        } else {
            self.function.at(block).terminate(Terminator::Jump(self.default.clone()));
        }
    }

    /// Where to divide the clusters, so that each side is searched as often as the other.
    fn middle(&self, clusters: &[Cluster]) -> usize {
        if self.odds.is_none() {
            return clusters.len() / 2;
        }
        let (total, mut below) = (weight(clusters), 0);
        let imbalance = |&count: &usize| {
            below += weight(&clusters[count - 1..count]);
            total.abs_diff(2 * below)
        };
        (1..clusters.len()).min_by_key(imbalance).unwrap_or(1)
    }

    fn try_cluster(
        &mut self,
        block: Block,
        cluster: &Cluster,
        rest: &[Cluster],
        known: (u64, u64),
    ) {
        let (first, high) = cluster.bounds();
        // Starting from zero saves the subtraction. Any cases down there have been tried already.
        let low = match cluster {
            Cluster::Table(_) if first <= 2 => 0,
            Cluster::Mask(_) if high < 32 => 0,
            _ => first,
        };
        let index = match low {
            _ if low == 0 || low == high => self.subject,
            _ => self.function.at(block).binary_const(
                BinaryOp::Add,
                self.subject,
                low.wrapping_neg(),
            ),
        };
        if low <= known.0 && high >= known.1 || self.exhaustive && rest.is_empty() {
            return self.dispatch(block, cluster, index, low);
        }
        let is_inside = if low == high {
            self.compare(block, Condition::Eq, self.subject, low)
        } else if low <= known.0 {
            self.compare(block, Condition::ULe, self.subject, high)
        } else {
            self.compare(block, Condition::ULe, index, high - low)
        };
        let (inside, outside) = (self.function.add_block(), self.function.add_block());
        let hits = weight(std::slice::from_ref(cluster));
        let misses = self.odds.as_ref().map_or(1, |odds| odds.of(None) as usize);
        self.branch(
            block,
            is_inside,
            (Edge::to(inside), hits),
            (Edge::to(outside), weight(rest) + misses),
        );
        self.dispatch(inside, cluster, index, low);
        self.among(outside, rest, if low <= known.0 { (high + 1, known.1) } else { known });
    }

    /// Ends `block` for a subject that is `low` + `index`, within the cluster's bounds.
    fn dispatch(&mut self, block: Block, cluster: &Cluster, index: Value, low: u64) {
        let numbers = |range: &Range| range.low - low..=range.high - low;
        match cluster {
            Cluster::Single(range) => {
                self.function.at(block).terminate(Terminator::Jump(range.edge.clone()))
            }
            Cluster::Mask(ranges) => {
                let mask = ranges.iter().flat_map(numbers).fold(0, |mask, bit| mask | 1 << bit);
                let mask = self.function.constant(Type::I32, mask);
                let mut builder = self.function.at(block);
                let count = builder.resize(Type::I8, index, false);
                let shifted = builder.binary(BinaryOp::Shr, mask, count);
                let bit = builder.binary_const(BinaryOp::And, shifted, 1);
                let is_member = self.compare(block, Condition::Ne, bit, 0);
                self.branch(
                    block,
                    is_member,
                    (ranges[0].edge.clone(), 1),
                    (self.default.clone(), 1),
                );
            }
            Cluster::Table(ranges) => {
                let mut edges = vec![self.default.clone(); (cluster.bounds().1 - low) as usize + 1];
                for range in *ranges {
                    numbers(range).for_each(|number| edges[number as usize] = range.edge.clone());
                }
                let mut types = Type::INTEGERS.into_iter();
                let ty = types.find(|&ty| ty >= self.word && edges.len() as u64 - 1 <= ty.mask());
                let value = self.function.at(block).resize(ty.unwrap_or(Type::I64), index, false);
                let (cases, default) =
                    ((0..).zip(edges).collect(), Edge::to(self.function.add_block()));
                let odds = self.odds.as_ref().map(|odds| {
                    let cases = odds.cases.range(low..=cluster.bounds().1);
                    let cases = cases.map(|(number, &odds)| (number - low, odds)).collect();
                    Box::new(CaseOdds { cases, default: 0 })
                });
                self.function.at(block).terminate(Terminator::Switch {
                    value,
                    cases,
                    default,
                    odds,
                });
            }
        }
    }

    fn compare(&mut self, block: Block, condition: Condition, left: Value, number: u64) -> Value {
        let right = self.function.constant(self.function.ty(left), number);
        self.function.at(block).compare(condition, left, right)
    }

    /// Each edge comes with its weight.
    fn branch(&mut self, block: Block, condition: Value, yes: (Edge, usize), no: (Edge, usize)) {
        let likelihood = Some((1000 * yes.1 / (yes.1 + no.1)) as u16);
        self.function.at(block).terminate(Terminator::Branch {
            condition,
            if_true: yes.0,
            if_false: no.0,
            likelihood,
        });
    }
}
