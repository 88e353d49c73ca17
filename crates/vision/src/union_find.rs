/// Disjoint sets of the numbers from 0. Each set's root is its lowest member.
#[derive(Default)]
pub struct UnionFind(Vec<u32>);

impl UnionFind {
    /// Starts again with `count` sets of one.
    pub fn reset(&mut self, count: usize) {
        self.0.clear();
        self.0.extend(0..count as u32);
    }

    pub fn root(&mut self, mut at: usize) -> usize {
        while self.0[at] as usize != at {
            self.0[at] = self.0[self.0[at] as usize];
            at = self.0[at] as usize;
        }
        at
    }

    /// Joins two sets, and gives the root of the whole.
    pub fn unite(&mut self, a: usize, b: usize) -> usize {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
        a.min(b)
    }
}
