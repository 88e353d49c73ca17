//! Undirected edges with ages.

/// Each node's neighbours, with the age of the edge to each. No result depends on their order.
#[derive(Debug, Clone, Default)]
pub struct Graph(Vec<Vec<(u32, u32)>>);

impl Graph {
    pub fn add_node(&mut self) {
        self.0.push(Vec::new());
    }

    pub fn neighbours(&self, node: usize) -> impl ExactSizeIterator<Item = usize> {
        self.0[node].iter().map(|&(other, _)| other as usize)
    }

    /// Every edge once, as its lower end, its higher end and its age, in order.
    pub fn edges(&self) -> Vec<(usize, usize, u32)> {
        let halves = self.0.iter().enumerate().flat_map(|(node, edges)| {
            edges.iter().map(move |&(other, age)| (node, other as usize, age))
        });
        let mut edges: Vec<_> = halves.filter(|(from, to, _)| from < to).collect();
        edges.sort_unstable();
        edges
    }

    /// Makes the edge, or sets its age.
    #[inline]
    pub fn join(&mut self, a: usize, b: usize, age: u32) {
        self.set_half(a, b, age);
        self.set_half(b, a, age);
    }

    #[inline]
    fn set_half(&mut self, from: usize, to: usize, age: u32) {
        match self.0[from].iter_mut().find(|edge| edge.0 as usize == to) {
            Some(edge) => edge.1 = age,
            None => self.0[from].push((to as u32, age)),
        }
    }

    pub fn part(&mut self, a: usize, b: usize) {
        self.0[a].retain(|edge| edge.0 as usize != b);
        self.0[b].retain(|edge| edge.0 as usize != a);
    }

    /// Ages a node's edges and deletes those past `max_age`. Says whether that left a node alone.
    #[inline]
    pub fn age(&mut self, node: usize, max_age: u32) -> bool {
        let mut stranded = false;
        for at in (0..self.0[node].len()).rev() {
            let (other, age) = (self.0[node][at].0 as usize, self.0[node][at].1);
            if age < max_age {
                self.0[node][at].1 = age + 1;
                self.set_half(other, node, age + 1);
            } else {
                self.part(node, other);
                stranded |= self.0[other].is_empty() || self.0[node].is_empty();
            }
        }
        stranded
    }

    /// Removes a node and its edges. The last node takes its number.
    pub fn swap_remove(&mut self, node: usize) {
        while let Some(&(other, _)) = self.0[node].last() {
            self.part(node, other as usize);
        }
        self.0.swap_remove(node);
        let last = self.0.len() as u32;
        for (other, _) in self.0.get(node).cloned().unwrap_or_default() {
            let back = self.0[other as usize].iter_mut().filter(|edge| edge.0 == last);
            back.for_each(|edge| edge.0 = node as u32);
        }
    }
}
