//! Picks one option at each node of a graph so that node and edge costs add up to the least
//! (a partitioned Boolean quadratic problem).
//!
//! A node with at most two neighbours can be folded into them exactly, and that solves the flow graph
//! of most structured code. When none is left, the node with the most neighbours takes the option
//! that looks best locally.

use std::collections::BTreeMap;

/// Costs by the option of one node, then of another.
type Matrix = Vec<Vec<f32>>;

#[derive(Default)]
pub struct Problem {
    costs: Vec<Vec<f32>>,
    /// Each edge is stored at both ends, with that end's options as rows.
    edges: Vec<BTreeMap<usize, Matrix>>,
}

/// A node that has left the graph, with the edges it had then.
struct Folded {
    node: usize,
    edges: BTreeMap<usize, Matrix>,
}

impl Problem {
    pub fn add_node(&mut self, costs: Vec<f32>) -> usize {
        self.costs.push(costs);
        self.edges.push(BTreeMap::new());
        self.costs.len() - 1
    }

    /// Adds to the costs between two different nodes.
    pub fn add_edge(&mut self, from: usize, to: usize, cost: impl Fn(usize, usize) -> f32) {
        let (rows, columns) = (self.costs[from].len(), self.costs[to].len());
        let matrix = self.edges[from].entry(to).or_insert_with(|| vec![vec![0.0; columns]; rows]);
        for (row, costs) in matrix.iter_mut().enumerate() {
            costs.iter_mut().enumerate().for_each(|(column, total)| *total += cost(row, column));
        }
        let transposed =
            (0..columns).map(|at| matrix.iter().map(|row| row[at]).collect()).collect();
        self.edges[to].insert(from, transposed);
    }

    /// The option chosen for each node.
    pub fn solve(mut self) -> Vec<usize> {
        let count = self.costs.len();
        let mut by_degree: Vec<usize> = (0..count).collect();
        by_degree.sort_by_key(|&node| self.edges[node].len());
        let mut pending = by_degree.clone();
        let mut choices: Vec<Option<usize>> = vec![None; count];
        let mut removed = vec![false; count];
        let mut folded = Vec::new();
        loop {
            let simple = pending.pop();
            let Some(node) = simple.or_else(|| by_degree.pop()) else { break };
            if removed[node] || (simple.is_some() && self.edges[node].len() > 2) {
                continue;
            }
            removed[node] = true;
            let edges = std::mem::take(&mut self.edges[node]);
            for &neighbour in edges.keys() {
                self.edges[neighbour].remove(&node);
                pending.push(neighbour);
            }
            if edges.len() > 2 {
                choices[node] = Some(self.decide(node, &edges));
            } else {
                self.fold(node, &edges);
                folded.push(Folded { node, edges });
            }
        }
        for Folded { node, edges } in folded.into_iter().rev() {
            let to_neighbours = |option: usize| -> f32 {
                edges.iter().map(|(&other, costs)| costs[option][choices[other].unwrap_or(0)]).sum()
            };
            choices[node] = Some(self.cheapest(node, to_neighbours).0);
        }
        choices.into_iter().flatten().collect()
    }

    /// The best option of `node`, and its cost, given a further cost for each.
    fn cheapest(&self, node: usize, extra: impl Fn(usize) -> f32) -> (usize, f32) {
        let totals =
            self.costs[node].iter().enumerate().map(|(option, own)| (option, own + extra(option)));
        totals.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a node has an option")
    }

    fn fold(&mut self, node: usize, edges: &BTreeMap<usize, Matrix>) {
        match edges.iter().collect::<Vec<_>>()[..] {
            [(&only, costs)] => {
                let with_node = |(theirs, cost): (usize, &f32)| {
                    cost + self.cheapest(node, |own| costs[own][theirs]).1
                };
                self.costs[only] = self.costs[only].iter().enumerate().map(with_node).collect();
            }
            [(&left, to_left), (&right, to_right)] => {
                let through = |l: usize, r: usize| {
                    self.cheapest(node, |own| to_left[own][l] + to_right[own][r]).1
                };
                let row = |l| (0..self.costs[right].len()).map(|r| through(l, r)).collect();
                let matrix: Matrix = (0..self.costs[left].len()).map(row).collect();
                self.add_edge(left, right, |l, r| matrix[l][r]);
            }
            _ => {}
        }
    }

    fn decide(&mut self, node: usize, edges: &BTreeMap<usize, Matrix>) -> usize {
        let at_best = |own: usize| -> f32 {
            edges
                .iter()
                .map(|(&other, costs)| self.cheapest(other, |theirs| costs[own][theirs]).1)
                .sum()
        };
        let (choice, _) = self.cheapest(node, at_best);
        for (&other, costs) in edges {
            self.costs[other]
                .iter_mut()
                .zip(&costs[choice])
                .for_each(|(total, cost)| *total += cost);
        }
        choice
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each node alone prefers option 0, and no single change pays; the ring must change as one.
    #[test]
    fn a_ring_is_solved_exactly() {
        let mut problem = Problem::default();
        let nodes =
            [[0.0, 1.0], [0.0, 1.0], [0.0, 1.0], [0.0, 1.0]].map(|c| problem.add_node(c.to_vec()));
        for at in 0..4 {
            let costs = [[2.0, 9.0], [9.0, 0.0]];
            problem.add_edge(nodes[at], nodes[(at + 1) % 4], |from, to| costs[from][to]);
        }
        assert_eq!(problem.solve(), [1; 4]);
    }

    #[test]
    fn a_dense_graph_avoids_what_is_forbidden() {
        let mut problem = Problem::default();
        let nodes: Vec<_> = (0..5).map(|_| problem.add_node(vec![0.0; 5])).collect();
        for &from in &nodes {
            for &to in &nodes[..from] {
                problem.add_edge(from, to, |a, b| if a == b { f32::INFINITY } else { 0.0 });
            }
        }
        let mut choices = problem.solve();
        choices.sort_unstable();
        assert_eq!(choices, [0, 1, 2, 3, 4]);
    }
}
