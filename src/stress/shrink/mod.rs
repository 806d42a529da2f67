//! Shrinks a failing list of calls, in the manner of delta debugging.
//!
//! Each pass proposes smaller candidates and keeps those that still fail, and the passes repeat until none helps. The
//! shrinker knows only the interface's types and parameter names. The caller says whether a candidate is valid and
//! still fails.

mod coordinates;
mod dimensions;
mod nested;

use std::ops::Range;

use serde_json::Value;

use super::budget::Budget;
use crate::problem::{
    calls::Call,
    interface::{Interface, Type},
};

/// Numbers inside arrays are lowered one by one only once there are this few.
const FEW_NUMBERS: usize = 60;

/// The state of one shrinking.
pub struct Shrinker<'s> {
    pub interface: &'s Interface,
    /// The smallest failing list so far.
    pub calls: Vec<Call>,
    /// Tests a candidate. If it still fails, this returns how many of its calls are needed for that.
    pub still_fails: &'s mut dyn FnMut(&[Call]) -> Option<usize>,
    pub budget: &'s Budget,
}

fn length(value: &Value) -> Option<usize> {
    value
        .as_array()
        .map(Vec::len)
        .or_else(|| value.as_str().map(|text| text.chars().count()))
}

/// Removes a range of items from an array, or of characters from a string.
fn cut(value: &mut Value, range: &Range<usize>) {
    match value {
        Value::Array(items) => {
            drop(items.drain(range.start.min(items.len())..range.end.min(items.len())))
        }
        Value::String(text) => {
            *text = text
                .chars()
                .enumerate()
                .filter(|(index, _)| !range.contains(index))
                .map(|(_, c)| c)
                .collect()
        }
        _ => {}
    }
}

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(entries) => entries.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![value],
        _ => Vec::new(),
    }
}

fn is_sequence(kind: &Type) -> bool {
    kind.item().is_some() || *kind == Type::String
}

impl Shrinker<'_> {
    /// Shrinks until no pass helps, and returns whether that point was reached within the budget.
    pub fn shrink(&mut self) -> bool {
        loop {
            let before = self.calls.clone();
            self.drop_calls();
            for axis in self.axes() {
                self.drop_coordinates(&axis);
            }
            self.each_call(Self::drop_elements);
            self.each_call(Self::drop_columns);
            self.each_call(Self::drop_dimensions);
            self.each_call(Self::prune);
            self.each_call(Self::join_with_next);
            self.each_call(Self::lower_numbers);
            if self.is_out_of_budget() || self.calls == before {
                return !self.is_out_of_budget();
            }
        }
    }

    fn is_out_of_budget(&self) -> bool {
        self.budget.is_spent()
    }

    /// Applies a change to a copy of the calls, and keeps the copy if it still fails. Returns whether it was kept.
    fn attempt(&mut self, change: impl FnOnce(&mut Vec<Call>)) -> bool {
        if self.is_out_of_budget() {
            return false;
        }
        let mut candidate = self.calls.clone();
        change(&mut candidate);
        // A record may have lost a part, or a set have got an item twice.
        let is_admitted = |call: &mut Call| {
            let mut typed = self.interface.methods[call.method]
                .parameters
                .iter()
                .zip(&mut call.arguments);
            typed.all(|(parameter, value)| self.interface.admit(&parameter.kind, value).is_ok())
        };
        let needed = if !candidate.iter_mut().all(is_admitted) || candidate == self.calls {
            None
        } else {
            (self.still_fails)(&candidate)
        };
        if let Some(needed) = needed {
            candidate.truncate(needed);
            self.calls = candidate;
        }
        needed.is_some()
    }

    /// Applies a pass to each call. It goes from the last call back, since any change may cut the list short.
    fn each_call(&mut self, pass: fn(&mut Self, usize)) {
        for index in (0..self.calls.len()).rev() {
            if index < self.calls.len() && !self.is_out_of_budget() {
                pass(self, index);
            }
        }
    }

    /// Tries to remove halves, then quarters, down to single items. `count` is asked anew after each success.
    fn remove_chunks(
        &mut self,
        count: impl Fn(&[Call]) -> usize,
        remove: impl Fn(&mut Vec<Call>, Range<usize>),
    ) {
        let mut size = count(&self.calls);
        while size > 0 && !self.is_out_of_budget() {
            let mut end = count(&self.calls);
            while end > 0 && !self.is_out_of_budget() {
                let start = end.saturating_sub(size);
                self.attempt(|calls| remove(calls, start..end));
                end = start.min(count(&self.calls));
            }
            size = if size == 1 { 0 } else { size.div_ceil(2) };
        }
    }

    /// Removes all queries but the last at once, and then any calls in chunks.
    fn drop_calls(&mut self) {
        let interface = self.interface;
        self.attempt(|calls| {
            let last = calls.pop();
            calls.retain(|call| !call.is_query(interface));
            calls.extend(last);
        });
        // The first call makes the object, and the last is the one that fails.
        self.remove_chunks(
            |calls| calls.len().saturating_sub(2),
            |calls, range| drop(calls.drain(range.start + 1..range.end + 1)),
        );
    }

    fn sequences(&self, index: usize) -> Vec<usize> {
        let parameters = &self.interface.methods[self.calls[index].method].parameters;
        (0..parameters.len())
            .filter(|&parameter| is_sequence(&parameters[parameter].kind))
            .collect()
    }

    /// Removes items from a call's arrays and strings. Those of equal length lose them together first, and then each
    /// alone.
    fn drop_elements(&mut self, index: usize) {
        let all = self.sequences(index);
        let size = |parameter: usize| length(&self.calls[index].arguments[parameter]);
        let alike = |&one: &usize| {
            all.iter()
                .copied()
                .filter(|&other| size(other) == size(one))
                .collect::<Vec<_>>()
        };
        let mut groups: Vec<Vec<usize>> = all
            .iter()
            .map(alike)
            .filter(|group| group.len() > 1)
            .collect();
        groups.dedup();
        groups.extend(all.iter().map(|&one| vec![one]));
        for group in groups {
            // A single parallel array is tried once: where the validator wants them alike, all else is wasted.
            let is_parallel = group.len() == 1 && all.len() > 1;
            let count = |calls: &[Call]| {
                calls
                    .get(index)
                    .and_then(|call| length(&call.arguments[group[0]]))
                    .unwrap_or(0)
            };
            let remove = |calls: &mut Vec<Call>, range| {
                group
                    .iter()
                    .for_each(|&parameter| cut(&mut calls[index].arguments[parameter], &range))
            };
            let size = count(&self.calls);
            if !is_parallel || size <= 8 || self.attempt(|calls| remove(calls, size - 1..size)) {
                self.remove_chunks(count, remove);
            }
        }
    }

    /// Shrinks an array of arrays or strings, by removing columns from all rows and then items from single rows.
    fn drop_columns(&mut self, index: usize) {
        for parameter in self.sequences(index) {
            let Some(call) = self.calls.get(index) else {
                return;
            };
            if !self.interface.methods[call.method].parameters[parameter]
                .kind
                .item()
                .is_some_and(is_sequence)
            {
                continue;
            }
            let widths = move |calls: &[Call]| -> Vec<usize> {
                calls
                    .get(index)
                    .and_then(|call| call.arguments[parameter].as_array())
                    .into_iter()
                    .flatten()
                    .filter_map(length)
                    .collect()
            };
            self.remove_chunks(
                |calls| widths(calls).into_iter().max().unwrap_or(0),
                |calls, range| {
                    calls[index].arguments[parameter]
                        .as_array_mut()
                        .into_iter()
                        .flatten()
                        .for_each(|row| cut(row, &range))
                },
            );
            let now = widths(&self.calls);
            if now.iter().sum::<usize>() > FEW_NUMBERS {
                continue;
            }
            for row in 0..now.len() {
                self.remove_chunks(
                    |calls| widths(calls).get(row).copied().unwrap_or(0),
                    |calls, range| cut(&mut calls[index].arguments[parameter][row], &range),
                );
            }
        }
    }

    /// Merges two calls that differ only in their arrays, since they read better as one.
    fn join_with_next(&mut self, index: usize) {
        let [first, second, ..] = &self.calls[index..] else {
            return;
        };
        let fits = |(a, b): (&Value, &Value)| a.is_array() || a == b;
        if index > 0
            && first.method == second.method
            && first.arguments.iter().any(Value::is_array)
            && first.arguments.iter().zip(&second.arguments).all(fits)
        {
            self.attempt(|calls| {
                let second = calls.remove(index + 1);
                for (own, other) in calls[index].arguments.iter_mut().zip(second.arguments) {
                    if let (Value::Array(own), Value::Array(other)) = (own, other) {
                        own.extend(other);
                    }
                }
            });
        }
    }

    /// Moves each number in a call's arguments toward zero.
    fn lower_numbers(&mut self, index: usize) {
        let total: usize = self
            .calls
            .iter_mut()
            .flat_map(|call| &mut call.arguments)
            .map(|argument| numbers(argument).len())
            .sum();
        for parameter in 0..self.calls[index].arguments.len() {
            let at = move |calls: &mut [Call], place: usize| {
                Some(
                    numbers(&mut calls.get_mut(index)?.arguments[parameter])
                        .into_iter()
                        .nth(place)?
                        .clone(),
                )
            };
            let mut place = 0;
            while (index == 0 || total <= FEW_NUMBERS)
                && !self.is_out_of_budget()
                && let Some(value) = at(&mut self.calls, place)
            {
                let lower: Vec<Value> = match (value.as_i64(), value.as_f64()) {
                    // Zero, then ever smaller steps towards it.
                    (Some(whole), _) => (0..63)
                        .map(|halvings| whole / (1 << halvings))
                        .filter(|&step| step != 0)
                        .map(|step| (whole - step).into())
                        .collect(),
                    (None, Some(real)) => [0.0, 1.0, (real / 2.0).trunc(), real.trunc()]
                        .into_iter()
                        .filter(|lower: &f64| lower.abs() < real.abs())
                        .map(Into::into)
                        .collect(),
                    _ => Vec::new(),
                };
                let lowered = lower.into_iter().any(|lower| {
                    self.attempt(|calls| {
                        *numbers(&mut calls[index].arguments[parameter]).swap_remove(place) = lower
                    })
                });
                place += usize::from(!lowered);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::calls;

    fn shrunk(
        constructor: &str,
        method: &str,
        input: &str,
        fails: impl Fn(&[Call]) -> bool,
    ) -> String {
        let table = format!(
            "class = 'A'\nconstructor = '{constructor}'\nmethods = ['{method}']\nrecords.Node = '(int value, Node left, Node right)'"
        );
        let interface = Interface::from_toml(&table).unwrap();
        let mut shrinker = Shrinker {
            interface: &interface,
            calls: calls::parse(&interface, input).unwrap(),
            still_fails: &mut |calls| (calls.len() > 1 && fails(calls)).then_some(calls.len()),
            budget: &Budget::from_steps(usize::MAX),
        };
        assert!(shrinker.shrink());
        calls::render(&interface, &shrinker.calls)
    }

    #[test]
    fn a_pair_in_the_far_corner_moves_to_the_origin() {
        let has_pair_on_last_row = |calls: &[Call]| {
            let [x, y] = [0, 1].map(|i| {
                serde_json::from_value::<Vec<i64>>(calls[calls.len() - 1].arguments[i].clone())
                    .unwrap()
            });
            let cells: Vec<_> = x.iter().zip(&y).collect();
            let last = calls[0].arguments[0].as_i64().unwrap() - 1;
            x.len() == y.len()
                && cells
                    .iter()
                    .any(|&(&x, &y)| x == last && cells.contains(&(&x, &(y + 1))))
        };
        let input = "new 9000\nput [1] [1]\nput [5,8999,77,8999] [3,700,4,701]";
        assert_eq!(
            shrunk(
                "(int h)",
                "int put(int[] x, int[] y)",
                input,
                has_pair_on_last_row
            ),
            "new 1\nput [0,0] [0,1]\n"
        );
    }

    #[test]
    fn a_count_shrinks_with_what_it_counts() {
        let has_seven = |calls: &[Call]| {
            let items = calls[1].arguments[1].as_array().unwrap();
            calls[1].arguments[0] == items.len() && items.contains(&7.into())
        };
        assert_eq!(
            shrunk("()", "int f(int n, int[] a)", "f 5 [3,1,7,9,2]", has_seven),
            "f 1 [7]\n"
        );
    }

    #[test]
    fn a_list_of_the_constructors_shrinks_with_its_columns() {
        let has_seven = |calls: &[Call]| {
            let row = &calls[1].arguments[0][0];
            length(row) == length(&calls[0].arguments[0])
                && row.as_array().is_some_and(|row| row.contains(&7.into()))
        };
        let input = "new [4,5,6]\nf [[1,7,3],[2,2,2]]";
        assert_eq!(
            shrunk("(int[] ids)", "int f(int[][] rows)", input, has_seven),
            "new [0]\nf [[7]]\n"
        );
    }

    #[test]
    fn a_tree_and_a_map_keep_only_what_matters() {
        let has_seven = |calls: &[Call]| calls[1].arguments[0].to_string().contains('7');
        let tree = "f [1,[2,null,[7,[4,null,null],null]],[3,null,null]]";
        assert_eq!(
            shrunk("()", "int f(Node root)", tree, has_seven),
            "f [7,null,null]\n"
        );
        let map = r#"f {"a":[1,2],"b":[3,7,4],"c":[]}"#;
        assert_eq!(
            shrunk(
                "()",
                "int f(Map<String, List<Integer>> all)",
                map,
                has_seven
            ),
            "f {\"b\":[7]}\n"
        );
    }

    #[test]
    fn a_grid_loses_rows_and_columns() {
        let has_star = |calls: &[Call]| calls[1].arguments[0].to_string().contains('*');
        assert_eq!(
            shrunk(
                "()",
                "int f(String[] rows)",
                r#"f ["....","..*.","...."]"#,
                has_star
            ),
            "f [\"*\"]\n"
        );
    }
}
