//! The parts of a graph in which every node leads to every other.

/// Those of two nodes or more, each sorted. It does not recurse, as a chain of imports may be long.
pub(super) fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (from, targets) in edges.iter().enumerate() {
        targets.iter().for_each(|&to| reversed[to].push(from));
    }
    let mut is_seen = vec![false; edges.len()];
    let order: Vec<usize> =
        (0..edges.len()).flat_map(|it| finished(edges, it, &mut is_seen)).collect();
    is_seen.fill(false);
    let parts = order.into_iter().rev().map(|it| finished(&reversed, it, &mut is_seen));
    let mut all: Vec<Vec<usize>> = parts.filter(|it| it.len() > 1).collect();
    all.iter_mut().for_each(|it| it.sort());
    all.sort();
    all
}

/// The unseen nodes that `start` leads to, each after those that it leads to.
pub(super) fn finished(edges: &[Vec<usize>], start: usize, is_seen: &mut [bool]) -> Vec<usize> {
    let (mut order, mut stack) = (Vec::new(), Vec::new());
    if !std::mem::replace(&mut is_seen[start], true) {
        stack.push((start, 0));
    }
    while let Some((node, next)) = stack.pop() {
        let Some(&to) = edges[node].get(next) else {
            order.push(node);
            continue;
        };
        stack.push((node, next + 1));
        if !std::mem::replace(&mut is_seen[to], true) {
            stack.push((to, 0));
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_ring_is_one_part_and_its_tail_is_none() {
        let mut edges: Vec<Vec<usize>> = (1..=100_000).map(|next| vec![next]).collect();
        edges.push(vec![2]);
        assert_eq!(components(&edges), [Vec::from_iter(2..=100_000)]);
    }
}
