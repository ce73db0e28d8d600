//! Union-find, for telling a mesh's connected pieces apart.

pub(super) struct DisjointSets(Vec<u32>);

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The same member for all members of one set.
    pub fn root(&mut self, mut member: u32) -> usize {
        while self.0[member as usize] != member {
            let grandparent = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = grandparent;
            member = grandparent;
        }
        member as usize
    }

    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        // Most pairs are joined already, and have the same parent.
        if self.0[a as usize] == self.0[b as usize] {
            return;
        }
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}
