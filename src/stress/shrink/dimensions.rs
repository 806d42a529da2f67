//! A shrinking pass for sizes that must agree, which the validator would reject if they shrank one at a time.
//!
//! Examples are a count and its array, both sides of a square matrix, or a list given to the constructor and the
//! columns of later calls.

use std::ops::Range;

use serde_json::Value;

use super::{Shrinker, cut, length};
use crate::problem::calls::Call;

/// A size that one argument sets, and that other arguments may have to match.
#[derive(Clone, Copy)]
struct Dimension {
    call: usize,
    parameter: usize,
    /// Whether strings of that length shrink too. A string may be a row of a grid, or a name that only happens to be as
    /// long.
    with_strings: bool,
}

impl Dimension {
    fn size(self, calls: &[Call]) -> usize {
        let size = |value: &Value| {
            value
                .as_array()
                .map(Vec::len)
                .or_else(|| value.as_u64()?.try_into().ok())
        };
        calls
            .get(self.call)
            .and_then(|call| size(&call.arguments[self.parameter]))
            .unwrap_or(0)
    }

    /// The calls that must match it. The constructor's sizes hold for every call, and another call's for itself alone.
    fn affected_calls(self, calls: &[Call]) -> Range<usize> {
        if self.call == 0 {
            0..calls.len()
        } else {
            self.call..calls.len().min(self.call + 1)
        }
    }

    fn has_size(self, value: &Value, size: usize) -> bool {
        (value.is_array() || self.with_strings) && length(value) == Some(size)
    }

    /// Counts the arrays and strings that have this size.
    fn members(self, calls: &[Call]) -> usize {
        let mut open: Vec<&Value> = calls[self.affected_calls(calls)]
            .iter()
            .flat_map(|call| &call.arguments)
            .collect();
        let (size, mut members) = (self.size(calls), 0);
        while let Some(value) = open.pop() {
            members += usize::from(self.has_size(value, size));
            open.extend(value.as_array().into_iter().flatten());
        }
        members
    }

    fn remove(self, calls: &mut [Call], range: &Range<usize>) {
        let (size, affected_calls) = (self.size(calls), self.affected_calls(calls));
        for count in calls[self.call]
            .arguments
            .iter_mut()
            .filter(|value| value.as_u64() == Some(size as u64))
        {
            *count = (size - range.len()).into();
        }
        let mut open: Vec<&mut Value> = calls[affected_calls]
            .iter_mut()
            .flat_map(|call| &mut call.arguments)
            .collect();
        while let Some(value) = open.pop() {
            if self.has_size(value, size) {
                cut(value, range);
            }
            open.extend(value.as_array_mut().into_iter().flatten());
        }
    }
}

impl Shrinker<'_> {
    pub(super) fn drop_dimensions(&mut self, call: usize) {
        for parameter in 0..self.calls[call].arguments.len() {
            let mut members_tried = 0;
            for with_strings in [false, true] {
                let Some(argument) = self.calls.get(call).map(|call| &call.arguments[parameter])
                else {
                    return;
                };
                let dimension = Dimension {
                    call,
                    parameter,
                    with_strings,
                };
                // Arrays side by side in one call are another pass's work.
                let side_by_side = match argument {
                    Value::Array(items) => self.calls[call]
                        .arguments
                        .iter()
                        .filter(|own| dimension.has_size(own, items.len()))
                        .count(),
                    _ => 0,
                };
                let members = dimension.members(&self.calls);
                if dimension.size(&self.calls) > 1 && members > side_by_side.max(members_tried) {
                    self.remove_chunks(
                        |calls| dimension.size(calls),
                        |calls, range| dimension.remove(calls, &range),
                    );
                    members_tried = dimension.members(&self.calls);
                }
            }
        }
    }
}
