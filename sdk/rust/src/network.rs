//! A simulated network: the schedule decides what arrives, when, and what is lost.

use std::collections::{BTreeSet, VecDeque};

use serde::Serialize;
use serde_json::{json, Value};

use crate::blame::mistake;
use crate::Move;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Drop,
    Duplicate,
    /// One link, until `Heal`.
    Cut,
    /// One node, until `Rejoin`.
    Partition,
}

/// One channel from each node to each node. A driver offers [`Self::moves`], and passes those to [`Self::step`].
pub struct Network<M> {
    nodes: Vec<Value>,
    is_fifo: bool,
    faults: Vec<Fault>,
    /// By sender, then by receiver.
    channels: Vec<Vec<VecDeque<M>>>,
    cut: BTreeSet<(usize, usize)>,
    isolated: Vec<bool>,
}

impl<M: Clone> Network<M> {
    /// Each channel delivers in order, and nothing fails.
    pub fn new(nodes: impl IntoIterator<Item = impl Serialize>) -> Self {
        let nodes: Vec<Value> = nodes.into_iter().map(|node| json!(node)).collect();
        let (channels, isolated) = (vec![vec![VecDeque::new(); nodes.len()]; nodes.len()], vec![false; nodes.len()]);
        Self { nodes, is_fifo: true, faults: Vec::new(), channels, cut: BTreeSet::new(), isolated }
    }

    /// Any message may come next. Moves gain a third argument, its position in the channel.
    pub fn unordered(self) -> Self {
        Self { is_fifo: false, ..self }
    }

    pub fn with_faults(self, faults: &[Fault]) -> Self {
        Self { faults: faults.to_vec(), ..self }
    }

    /// The message is lost if the two are not connected.
    pub fn send(&mut self, from: impl Serialize, to: impl Serialize, message: M) {
        let (from, to) = (self.index(from), self.index(to));
        if self.is_open(from, to) {
            self.channels[from][to].push_back(message);
        }
    }

    /// Oldest first.
    pub fn in_flight(&self, from: impl Serialize, to: impl Serialize) -> &VecDeque<M> {
        &self.channels[self.index(from)][self.index(to)]
    }

    pub fn connected(&self, one: impl Serialize, other: impl Serialize) -> bool {
        self.is_open(self.index(one), self.index(other))
    }

    /// Loses everything on its way to or from `node`, as when it crashes.
    pub fn clear(&mut self, node: impl Serialize) {
        let node = self.index(node);
        self.links().filter(|&(from, to)| from == node || to == node).for_each(|(from, to)| {
            self.channels[from][to].clear();
        });
    }

    pub fn handles(&self, chosen: &Move) -> bool {
        ["Deliver", "Drop", "Duplicate", "Cut", "Heal", "Partition", "Rejoin"].contains(&chosen.kind())
    }

    pub fn moves(&self) -> Vec<Move> {
        let has = |fault| self.faults.contains(&fault);
        let on_link = |kind, from: usize, to: usize| Move::new(kind).with(&self.nodes[from]).with(&self.nodes[to]);
        let kinds = [("Deliver", true), ("Drop", has(Fault::Drop)), ("Duplicate", has(Fault::Duplicate))];
        let mut moves = Vec::new();
        for (from, to) in self.links() {
            for position in (0..self.channels[from][to].len()).take(if self.is_fifo { 1 } else { usize::MAX }) {
                let offered = kinds.iter().filter(|(_, is_on)| *is_on).map(|(kind, _)| on_link(*kind, from, to));
                moves.extend(offered.map(|offer| if self.is_fifo { offer } else { offer.with(position) }));
            }
        }
        for (one, other) in self.links().filter(|(one, other)| has(Fault::Cut) && one < other) {
            moves.push(on_link(if self.cut.contains(&(one, other)) { "Heal" } else { "Cut" }, one, other));
        }
        for (node, &is_isolated) in self.nodes.iter().zip(&self.isolated).filter(|_| has(Fault::Partition)) {
            moves.push(Move::new(if is_isolated { "Rejoin" } else { "Partition" }).with(node));
        }
        moves
    }

    /// Returns the message that was delivered, dropped or duplicated.
    pub fn step(&mut self, chosen: &Move) -> Option<M> {
        if !self.handles(chosen) {
            mistake(format!("{} is no move of a network", chosen.kind()));
        }
        let node = |index| self.index(chosen.argument::<Value>(index));
        let from = node(0);
        match chosen.kind() {
            kind @ ("Partition" | "Rejoin") => self.isolated[from] = kind == "Partition",
            "Cut" => drop(self.cut.insert((from, node(1)))),
            "Heal" => drop(self.cut.remove(&(from, node(1)))),
            kind => {
                let (to, position) = (node(1), if self.is_fifo { 0 } else { chosen.argument(2) });
                let channel = &mut self.channels[from][to];
                if kind != "Duplicate" {
                    return channel.remove(position);
                }
                let message = channel.get(position)?.clone();
                channel.insert(position + 1, message.clone());
                return Some(message);
            }
        }
        for (from, to) in self.links() {
            if !self.is_open(from, to) {
                self.channels[from][to].clear();
            }
        }
        None
    }

    fn links(&self) -> impl Iterator<Item = (usize, usize)> {
        let count = self.nodes.len();
        (0..count).flat_map(move |from| (0..count).map(move |to| (from, to)))
    }

    fn is_open(&self, from: usize, to: usize) -> bool {
        from == to || !(self.cut.contains(&(from.min(to), from.max(to))) || self.isolated[from] || self.isolated[to])
    }

    fn index(&self, node: impl Serialize) -> usize {
        let node = json!(node);
        let found = self.nodes.iter().position(|known| *known == node);
        found.unwrap_or_else(|| mistake(format!("the network has no node {node}; its nodes are {}", json!(self.nodes))))
    }
}
