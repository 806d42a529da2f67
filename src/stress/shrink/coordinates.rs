//! A shrinking pass for problems on a board, whose calls name cells by whole numbers.
//!
//! Lowering one coordinate at a time would pull neighbouring cells apart, so this pass removes whole rows or columns.

use std::{collections::BTreeSet, ops::Range};

use serde_json::Value;

use super::{Shrinker, numbers};
use crate::problem::{
    calls::Call,
    interface::{Method, Type},
};

/// One axis of the board, as the index of the parameter that lies on it in each method, such as every `x`.
type Axis = Vec<Option<usize>>;

fn coordinates(calls: &[Call], axis: &Axis) -> impl Iterator<Item = i64> {
    let values = calls
        .iter()
        .filter_map(|call| Some(&call.arguments[axis[call.method]?]));
    values
        .flat_map(|value| {
            value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
        })
        .filter_map(Value::as_i64)
}

impl Shrinker<'_> {
    /// Lists the possible axes: whole-number parameters that share a name, or a position, across the methods.
    pub(super) fn axes(&self) -> BTreeSet<Axis> {
        let is_whole = |kind: &Type| matches!(kind.bare(), Type::Int | Type::Long);
        let is_coordinate = |kind: &Type| is_whole(kind) || kind.item().is_some_and(is_whole);
        let methods = &self.interface.methods;
        let axis = |test: &dyn Fn(usize, &str) -> bool| -> Axis {
            let find = |method: &Method| {
                let fits = |&place: &usize| {
                    is_coordinate(&method.parameters[place].kind)
                        && test(place, &method.parameters[place].name)
                };
                if method.is_constructor() {
                    return None;
                }
                (0..method.parameters.len()).find(fits)
            };
            methods.iter().map(find).collect()
        };
        let all = methods[1..]
            .iter()
            .flat_map(|method| method.parameters.iter().enumerate());
        all.flat_map(|(place, parameter)| {
            [
                axis(&|_, name| name == parameter.name),
                axis(&|other, _| other == place),
            ]
        })
        .collect()
    }

    /// Takes whole rows out of a board: what lies on them goes, what lies beyond them moves up, and
    /// one of the constructor's sizes may shrink with them. Rows that hold nothing shift the coordinates.
    pub(super) fn drop_coordinates(&mut self, axis: &Axis) {
        let rows = |calls: &[Call]| {
            coordinates(calls, axis)
                .max()
                .map_or(0, |largest| largest.clamp(-1, i64::from(i32::MAX)) + 1)
                as usize
        };
        let sizes = (0..self.calls[0].arguments.len())
            .filter(|&size| self.calls[0].arguments[size].is_i64())
            .map(Some)
            .collect::<Vec<_>>();
        for size in [None].into_iter().chain(sizes) {
            let mut step = rows(&self.calls);
            while step > 0 {
                // Only where something lies, or just before it: a huge board is mostly empty.
                let mut starts = self.starts(axis, step as i64);
                while !self.is_out_of_budget()
                    && let Some(start) = starts.pop_last()
                {
                    self.attempt(|calls| {
                        remove_rows(calls, axis, start..start + step as i64, size)
                    });
                }
                step = if step == 1 { 0 } else { step.div_ceil(2) };
            }
        }
    }

    /// The multiples of `step` at which a block of rows holds a coordinate, or ends where one starts.
    fn starts(&self, axis: &Axis, step: i64) -> BTreeSet<i64> {
        let values = coordinates(&self.calls, axis);
        let blocks = values
            .filter(|value| (0..=i64::from(i32::MAX)).contains(value))
            .map(|value| value / step * step);
        blocks
            .flat_map(|start| [start, start - step])
            .filter(|&start| start >= 0)
            .collect()
    }
}

fn remove_rows(calls: &mut Vec<Call>, axis: &Axis, rows: Range<i64>, size: Option<usize>) {
    let is_removed = |value: &Value| value.as_i64().is_some_and(|value| rows.contains(&value));
    let move_up = |value: &mut Value| {
        if let Some(beyond) = value.as_i64().filter(|&beyond| beyond >= rows.end) {
            *value = (beyond - (rows.end - rows.start)).into();
        }
    };
    calls.retain_mut(|call| {
        let Some(parameter) = axis[call.method] else {
            return true;
        };
        let stays = match call.arguments[parameter].as_array() {
            None => !is_removed(&call.arguments[parameter]),
            Some(items) => {
                let kept: Vec<bool> = items.iter().map(|item| !is_removed(item)).collect();
                for items in call
                    .arguments
                    .iter_mut()
                    .filter_map(Value::as_array_mut)
                    .filter(|items| items.len() == kept.len())
                {
                    let mut kept = kept.iter();
                    items.retain(|_| kept.next() == Some(&true));
                }
                kept.is_empty() || kept.contains(&true)
            }
        };
        numbers(&mut call.arguments[parameter])
            .into_iter()
            .for_each(move_up);
        stays
    });
    size.into_iter()
        .for_each(|size| move_up(&mut calls[0].arguments[size]));
}
