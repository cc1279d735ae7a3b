//! Orders functions so that callers come first.

use petgraph::graph::{DiGraph, NodeIndex};

/// The layer of each function, given its callers. The members of a cycle share one.
pub(super) fn layers(callers: &[Vec<usize>]) -> Vec<usize> {
    let mut graph = DiGraph::<(), ()>::with_capacity(callers.len(), callers.len());
    for _ in callers {
        graph.add_node(());
    }
    for (callee, callers) in callers.iter().enumerate() {
        graph.extend_with_edges(callers.iter().map(|&caller| (NodeIndex::new(callee), NodeIndex::new(caller))));
    }
    // Kosaraju's needs no deep stack. It lists a component after those that it has edges to, which are its callers.
    let mut layers = vec![None::<usize>; callers.len()];
    for cycle in petgraph::algo::kosaraju_scc(&graph) {
        let above = cycle.iter().flat_map(|member| &callers[member.index()]).filter_map(|&caller| layers[caller]).max();
        cycle.iter().for_each(|member| layers[member.index()] = Some(above.map_or(0, |layer| layer + 1)));
    }
    layers.into_iter().map(Option::unwrap_or_default).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn callers_come_first_and_a_cycle_is_one_layer() {
        let callers = [vec![3, 1], vec![2, 4], vec![1], vec![], vec![3]];
        assert_eq!(super::layers(&callers), [3, 2, 2, 0, 1]);
    }
}
