//! An interface as students write it: with its type variables, and optional only where the cases have a `null`.

use serde_json::Value;

use super::{Interface, Method, Record, Type};

/// A list of `Integer` is one of plain numbers, until a `null` is seen in it.
fn plain_inside(kind: &Type) -> Type {
    let unboxed = |inner: &Type| Some(inner.bare().clone()).filter(Type::is_primitive);
    if kind.bare().is_primitive() {
        kind.clone()
    } else {
        kind.replaced(&unboxed)
    }
}

impl Interface {
    /// With each type variable replaced by its type.
    pub fn concrete(&self, kind: &Type) -> Type {
        kind.replaced(&|inner| {
            let is_it =
                |(name, _): &&(String, Type)| matches!(inner, Type::Record(own) if own == name);
            self.generics
                .iter()
                .find(is_it)
                .map(|(_, kind)| kind.clone())
        })
    }

    /// Where no method names a variable, its type stands for it throughout.
    pub(super) fn at_its_types(mut self) -> Self {
        let at_types = |method: &Method| method.with_kinds(|kind| self.concrete(kind));
        let methods = Vec::from_iter(self.methods.iter().map(at_types));
        let as_variable = |kind: &Type| {
            let mut fitting = self
                .generics
                .iter()
                .filter(|(_, argument)| argument == kind);
            fitting
                .next()
                .filter(|_| fitting.next().is_none())
                .map(|(name, _)| Type::Record(name.clone()))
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

    /// [`Self::note_nulls`] completes it.
    pub fn sketch(&self) -> Self {
        Self {
            methods: self
                .generic_methods
                .iter()
                .map(|method| method.with_kinds(plain_inside))
                .collect(),
            records: self
                .records
                .iter()
                .map(|record| record.with_kinds(plain_inside))
                .collect(),
            generics: self
                .generics
                .iter()
                .map(|(name, kind)| (name.clone(), plain_inside(kind.bare())))
                .collect(),
            ..self.clone()
        }
    }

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
                    let own = &mut self.records[*record].parts[part].kind;
                    if !matches!(own, Type::Optional(_)) || matches!(kind, Type::Optional(_)) {
                        *own = kind;
                    }
                }
                kind.clone()
            }
            _ => kind.clone(),
        }
    }

    /// Makes a sketch's types hold this value of a parameter or, for `None`, of the result.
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
