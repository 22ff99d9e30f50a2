//! A depth-first search with a stack of its own, since a chain of references can be any length.

/// The nodes that `starts` lead to, each after all that it leads to, cycles apart. For the edges
/// `0 -> 1` and `1 -> 2`, that is `[2, 1, 0]`.
///
/// It skips the nodes that are marked in `seen`, and marks those that it reaches.
pub(super) fn finishing_order(
    edges: &[Vec<usize>],
    starts: impl IntoIterator<Item = usize>,
    seen: &mut [bool],
) -> Vec<usize> {
    let mut order = Vec::new();
    for start in starts {
        if seen[start] {
            continue;
        }
        seen[start] = true;
        // Each node on the path, with the index of its next edge.
        let mut open = vec![(start, 0)];
        while let Some((node, edge)) = open.pop() {
            let Some(&next) = edges[node].get(edge) else {
                order.push(node);
                continue;
            };
            open.push((node, edge + 1));
            if !seen[next] {
                seen[next] = true;
                open.push((next, 0));
            }
        }
    }
    order
}

/// Which nodes lead back to themselves (Kosaraju's algorithm). `order` is a [`finishing_order`].
pub(super) fn on_cycles(edges: &[Vec<usize>], order: &[usize]) -> Vec<bool> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for &node in order {
        for &next in &edges[node] {
            reversed[next].push(node);
        }
    }
    let mut seen = vec![false; edges.len()];
    let mut cyclic = vec![false; edges.len()];
    for &start in order.iter().rev() {
        let component = finishing_order(&reversed, [start], &mut seen);
        if component.len() > 1 || edges[start].contains(&start) {
            for node in component {
                cyclic[node] = true;
            }
        }
    }
    cyclic
}
