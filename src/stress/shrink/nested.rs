//! A shrinking pass for the values inside maps and records, including linked ones such as trees.

use serde_json::Value;

use super::{FEW_NUMBERS, Shrinker};
use crate::problem::interface::{Interface, Type};

/// Lists values that are one step smaller than `value`, with the largest cuts first. It stops at about `most` of them.
fn smaller(interface: &Interface, kind: &Type, value: &Value, most: usize) -> Vec<Value> {
    let mut all = Vec::new();
    match value {
        Value::Array(items) => {
            let parts = interface.parts_of(kind);
            if interface.is_linked(kind) {
                all.push(Value::Null);
                all.extend(
                    parts
                        .iter()
                        .zip(items)
                        .filter(|(part, item)| part.kind == *kind && !item.is_null())
                        .map(|(_, item)| item.clone()),
                );
            } else if parts.is_empty() {
                all.extend(
                    (0..items.len().min(most))
                        .map(|index| [&items[..index], &items[index + 1..]].concat().into()),
                );
            }
            for (index, item) in items.iter().enumerate() {
                if all.len() >= most {
                    break;
                }
                let Some(inner) = kind.item().or(parts.get(index).map(|part| &part.kind)) else {
                    break;
                };
                let with = |item: Value| {
                    [&items[..index], &[item], &items[index + 1..]]
                        .concat()
                        .into()
                };
                all.extend(
                    smaller(interface, inner, item, most - all.len())
                        .into_iter()
                        .map(with),
                );
            }
        }
        Value::Object(entries) => {
            let keeping = |keep: &dyn Fn(usize) -> bool| {
                Value::from_iter(
                    entries
                        .clone()
                        .into_iter()
                        .enumerate()
                        .filter(|(index, _)| keep(*index))
                        .map(|(_, entry)| entry),
                )
            };
            if entries.len() > 2 {
                all.extend(
                    [false, true]
                        .map(|is_later| keeping(&|index| (index * 2 >= entries.len()) == is_later)),
                );
            }
            all.extend((0..entries.len().min(most)).map(|gone| keeping(&|index| index != gone)));
            for (key, item) in entries {
                let (Type::Map(_, inner), true) = (kind, all.len() < most) else {
                    break;
                };
                let with = |item: Value| {
                    Value::from_iter(entries.clone().into_iter().chain([(key.clone(), item)]))
                };
                all.extend(
                    smaller(interface, inner, item, most - all.len())
                        .into_iter()
                        .map(with),
                );
            }
        }
        _ => {}
    }
    all
}

impl Shrinker<'_> {
    /// Shrinks each of a call's arguments that holds a map or a record, for as long as the failure stays.
    pub(super) fn prune(&mut self, index: usize) {
        let interface = self.interface;
        let parameters = interface.methods[self.calls[index].method]
            .parameters
            .iter()
            .enumerate();
        for (place, parameter) in parameters.filter(|(_, parameter)| {
            parameter
                .kind
                .has(&|kind| matches!(kind, Type::Map(..) | Type::Record(_)))
        }) {
            while let Some(call) = self.calls.get(index) {
                let mut candidates = smaller(
                    interface,
                    &parameter.kind,
                    &call.arguments[place],
                    FEW_NUMBERS,
                )
                .into_iter();
                if !candidates
                    .any(|value| self.attempt(|calls| calls[index].arguments[place] = value))
                {
                    break;
                }
            }
        }
    }
}
