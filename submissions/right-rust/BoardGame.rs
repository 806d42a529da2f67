use std::collections::HashMap;

type Pos = (i32, i32);

enum Node {
    Root { free_sides: i32 },
    Child(Pos),
}

pub struct BoardGame {
    colors: HashMap<Pos, char>,
    nodes: HashMap<Pos, Node>,
}

impl BoardGame {
    pub fn new(_h: i32, _w: i32) -> BoardGame {
        BoardGame { colors: HashMap::new(), nodes: HashMap::new() }
    }

    fn find(&mut self, pos: Pos) -> (Pos, i32) {
        match self.nodes[&pos] {
            Node::Root { free_sides } => (pos, free_sides),
            Node::Child(parent) => {
                let found = self.find(parent);
                self.nodes.insert(pos, Node::Child(found.0));
                found
            }
        }
    }

    pub fn put_stone(&mut self, x: &[i32], y: &[i32], stone_type: char) {
        for (&x, &y) in x.iter().zip(y) {
            // The new stone becomes the root. Its total is stored after the loop.
            let mut total = 4;
            self.colors.insert((x, y), stone_type);
            self.nodes.insert((x, y), Node::Root { free_sides: 0 });
            for near in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)] {
                if let Some(&color) = self.colors.get(&near) {
                    let (root, free_sides) = self.find(near);
                    total -= 1;
                    if color != stone_type {
                        self.nodes.insert(root, Node::Root { free_sides: free_sides - 1 });
                    } else if root == (x, y) {
                        total -= 1;
                    } else {
                        total += free_sides - 1;
                        self.nodes.insert(root, Node::Child((x, y)));
                    }
                }
            }
            self.nodes.insert((x, y), Node::Root { free_sides: total });
        }
    }

    pub fn surrounded(&mut self, x: i32, y: i32) -> bool {
        self.find((x, y)).1 == 0
    }

    pub fn get_stone_type(&self, x: i32, y: i32) -> char {
        self.colors[&(x, y)]
    }

    pub fn count_connected_regions(&self) -> i32 {
        self.nodes.values().filter(|node| matches!(node, Node::Root { .. })).count() as i32
    }
}
