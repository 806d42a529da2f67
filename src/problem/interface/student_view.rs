//! Converts between the two views of an interface.
//!
//! Cases are run against concrete types. Starters and snippets show the *student view* instead, which keeps the type
//! variables, and makes a type optional only where some case has a `null` in it.

use serde_json::Value;

use super::{Interface, Method, Record, Type};

/// Unboxes the primitives inside a container. A list of `Integer` counts as one of plain numbers until a `null` is seen
/// in it.
fn with_unboxed_items(kind: &Type) -> Type {
    let unboxed = |inner: &Type| Some(inner.bare().clone()).filter(Type::is_primitive);
    if kind.bare().is_primitive() {
        kind.clone()
    } else {
        kind.replaced(&unboxed)
    }
}

impl Interface {
    /// Replaces each type variable in `kind` by the type that it is tested at.
    pub fn concrete(&self, kind: &Type) -> Type {
        kind.replaced(&|inner| {
            let is_it =
                |(name, _): &&(String, Type)| matches!(inner, Type::Record(used) if used == name);
            self.generics
                .iter()
                .find(is_it)
                .map(|(_, kind)| kind.clone())
        })
    }

    /// Replaces the type variables throughout the interface, and keeps the generic signatures for the student view. If
    /// no method names a variable, each use of its type is taken to mean the variable.
    pub(super) fn with_concrete_types(mut self) -> Self {
        let at_types = |method: &Method| method.with_kinds(|kind| self.concrete(kind));
        let methods = Vec::from_iter(self.methods.iter().map(at_types));
        let as_variable = |kind: &Type| {
            let mut fitting = self
                .generics
                .iter()
                .filter(|(_, argument)| argument == kind);
            match (fitting.next(), fitting.next()) {
                (Some((name, _)), None) => Some(Type::Record(name.clone())),
                _ => None,
            }
        };
        let generic = |method: &Method| match methods == self.methods && method.name != "toString" {
            true => method.with_kinds(|kind| kind.replaced(&as_variable)),
            false => method.clone(),
        };
        self.generic_methods = self.methods.iter().map(generic).collect();
        self.records = self
            .records
            .iter()
            .map(|record| record.with_kinds(|kind| self.concrete(kind)))
            .collect();
        Self { methods, ..self }
    }

    /// Returns the student view as it is before any case has been looked at. [`Self::note_nulls`] completes it.
    pub fn sketch(&self) -> Self {
        Self {
            methods: self
                .generic_methods
                .iter()
                .map(|method| method.with_kinds(with_unboxed_items))
                .collect(),
            records: self
                .records
                .iter()
                .map(|record| record.with_kinds(with_unboxed_items))
                .collect(),
            generics: self
                .generics
                .iter()
                .map(|(name, kind)| (name.clone(), with_unboxed_items(kind.bare())))
                .collect(),
            ..self.clone()
        }
    }

    /// Returns `kind` made optional wherever `value` has a `null`. The fields of records are updated in place.
    fn with_nulls_of(&mut self, kind: &Type, value: &Value) -> Type {
        let mut over = |kind: &Type, values: &mut dyn Iterator<Item = &Value>| {
            Box::new(values.fold(kind.clone(), |kind, value| self.with_nulls_of(&kind, value)))
        };
        match (kind, value) {
            (_, Value::Null) => Type::Optional(kind.bare().clone().into()),
            (Type::Optional(inner), _) => Type::Optional(over(inner, &mut [value].into_iter())),
            (Type::Array(item), Value::Array(items)) => Type::Array(over(item, &mut items.iter())),
            (Type::List(item), Value::Array(items)) => Type::List(over(item, &mut items.iter())),
            (Type::Set(item), Value::Array(items)) => Type::Set(over(item, &mut items.iter())),
            (Type::Map(key, item), Value::Object(entries)) => {
                Type::Map(key.clone(), over(item, &mut entries.values()))
            }
            (Type::Record(name), Value::Array(values)) => {
                let record = self.records.iter().position(|record| record.name == *name);
                for (record, (part, value)) in record.iter().cycle().zip(values.iter().enumerate())
                {
                    let kind =
                        self.with_nulls_of(&self.records[*record].parts[part].kind.clone(), value);
                    // The parts below may have made this one optional meanwhile.
                    let field_type = &mut self.records[*record].parts[part].kind;
                    if !matches!(field_type, Type::Optional(_)) || matches!(kind, Type::Optional(_))
                    {
                        *field_type = kind;
                    }
                }
                kind.clone()
            }
            _ => kind.clone(),
        }
    }

    /// Widens a type of the student view so that it can hold this value. The type is that of a parameter or, for
    /// `None`, of the result.
    pub fn note_nulls(&mut self, method: usize, parameter: Option<usize>, value: &Value) {
        let mut widened = self.methods[method].clone();
        let kind = parameter.map_or(widened.returns.as_mut(), |index| {
            Some(&mut widened.parameters[index].kind)
        });
        kind.into_iter()
            .for_each(|kind| *kind = self.with_nulls_of(kind, value));
        self.methods[method] = widened;
    }
}

impl Record {
    pub fn kind(&self) -> Type {
        Type::Record(self.name.clone())
    }
    fn with_kinds(&self, change: impl Fn(&Type) -> Type) -> Self {
        let mut record = self.clone();
        record
            .parts
            .iter_mut()
            .for_each(|part| part.kind = change(&part.kind));
        record
    }
}
