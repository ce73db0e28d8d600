//! Gathers boxes of like place and size into groups that are seen or hidden together.

use glam::Vec3A;

use super::LocalBox;
use super::reach::Reach;
use super::sets::{ALWAYS, Sets};

/// Bounds the size of a cell's set, and the time to find it, however many items there are.
const MOST_GROUPS: usize = 1 << 14;

struct Node {
    bounds: LocalBox,
    /// The node that follows all those under this one.
    after: u32,
    /// In a leaf.
    group: Option<u16>,
}

/// A binary tree with a group at each leaf, in depth-first order.
pub(super) struct Groups {
    nodes: Vec<Node>,
    group_of: Vec<u16>,
    count: u16,
}

impl Groups {
    /// Of `item_count` items, those missing from `boxes` are in no group, and so in every set.
    pub fn new(item_count: usize, mut boxes: Vec<(usize, LocalBox)>) -> Self {
        let mut groups = Self { nodes: Vec::new(), group_of: vec![ALWAYS; item_count], count: 0 };
        if !boxes.is_empty() {
            groups.split(&mut boxes, MOST_GROUPS);
        }
        groups
    }

    /// Makes at most `budget` groups. Each box is a point in six dimensions, so that large ones
    /// part from the small ones around them.
    fn split(&mut self, boxes: &mut [(usize, LocalBox)], budget: usize) {
        let (mut mins, mut maxes) = (LocalBox::empty(), LocalBox::empty());
        for (_, bounds) in &*boxes {
            mins.extend(bounds.min);
            maxes.extend(bounds.max);
        }
        let node = self.nodes.len();
        self.nodes.push(Node { bounds: mins.union(&maxes), after: 0, group: None });
        let by_max = maxes.diagonal().max_element() > mins.diagonal().max_element();
        let spread = if by_max { maxes } else { mins };
        if budget == 1 || spread.diagonal() == Vec3A::ZERO {
            boxes.iter().for_each(|&(item, _)| self.group_of[item] = self.count);
            self.nodes[node].group = Some(self.count);
            self.count += 1;
        } else {
            let axis = spread.largest_axis();
            let key = |(_, bounds): &(usize, LocalBox)| {
                if by_max { bounds.max[axis] } else { bounds.min[axis] }
            };
            let below = boxes.iter().filter(|item| key(item) < spread.center_axis(axis)).count();
            let below = below.clamp(1, boxes.len() - 1);
            boxes.select_nth_unstable_by(below, |a, b| key(a).total_cmp(&key(b)));
            let (first, second) = boxes.split_at_mut(below);
            let share = share_of_budget(first, second, budget);
            self.split(first, share);
            self.split(second, budget - share);
        }
        self.nodes[node].after = self.nodes.len() as u32;
    }

    /// Sets over these groups, with no rows yet.
    pub fn empty_sets(&self) -> Sets {
        Sets::new(self.group_of.clone(), self.count)
    }

    /// A bit for each group, set if it is within `reach`.
    pub fn within(&self, reach: &Reach) -> Vec<u64> {
        let mut words = vec![0; usize::from(self.count).div_ceil(64)];
        let mut next = 0;
        while let Some(node) = self.nodes.get(next) {
            if !reach.touches(&node.bounds) {
                next = node.after as usize;
                continue;
            }
            if let Some(group) = node.group {
                words[usize::from(group / 64)] |= 1 << (group % 64);
            }
            next += 1;
        }
        words
    }
}

/// The groups that `first` gets. Large boxes count for more, being costlier to draw in vain.
fn share_of_budget(
    first: &[(usize, LocalBox)],
    second: &[(usize, LocalBox)],
    budget: usize,
) -> usize {
    let [weight, other] = [first, second].map(|boxes| {
        boxes.iter().map(|(_, bounds)| f64::from(bounds.diagonal().element_sum())).sum::<f64>()
    });
    let fair = (budget as f64 * weight / (weight + other)).round() as usize;
    fair.max(budget.saturating_sub(second.len())).min(first.len()).clamp(1, budget - 1)
}
