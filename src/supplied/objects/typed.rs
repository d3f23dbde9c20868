//! Lets serde fill a type from a YAML tree, so that a value of the wrong shape is reported with its line.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use thiserror::Error;

use super::PrintedForm;
use crate::manifest::{Content, Node};
use crate::supplied::{InputLine, SuppliedError};

/// Any scalar serves as text, and a null field counts as absent.
pub fn typed<T: DeserializeOwned>(node: &Node<InputLine>) -> Result<T, SuppliedError> {
    typed_from(node, PrintedForm::Yaml)
}

/// A described object does not show which of its fields are lists, so the type decides.
pub fn typed_from<T: DeserializeOwned>(node: &Node<InputLine>, form: PrintedForm) -> Result<T, SuppliedError> {
    T::deserialize(Tree(node, form))
        .map_err(|Misfit { at, what }| SuppliedError::BadObject(at.unwrap_or(node.at.clone()), what))
}

#[derive(Debug, Error)]
#[error("{what}")]
struct Misfit {
    at: Option<InputLine>,
    what: String,
}

impl de::Error for Misfit {
    fn custom<T: std::fmt::Display>(what: T) -> Self {
        Self { at: None, what: what.to_string().replace(char::is_control, " ") }
    }
}

#[derive(Clone, Copy)]
struct Tree<'n>(&'n Node<InputLine>, PrintedForm);

impl<'n> Tree<'n> {
    fn visit_items<V: Visitor<'n>>(self, items: &'n [Node<InputLine>], visitor: V) -> Result<V::Value, Misfit> {
        self.placed(visitor.visit_seq(SeqDeserializer::new(items.iter().map(|item| Tree(item, self.1)))))
    }

    /// Of all these maps together.
    fn visit_fields<V: Visitor<'n>>(self, maps: &'n [Node<InputLine>], visitor: V) -> Result<V::Value, Misfit> {
        let fields = maps.iter().flat_map(|map| map.fields(&[]));
        let present = fields.filter(|(_, field)| !matches!(field.value.content, Content::Null));
        self.placed(
            visitor.visit_map(MapDeserializer::new(present.map(|(key, field)| (key, Tree(&field.value, self.1))))),
        )
    }

    /// The maps of a described field: none, one, or each run of sorted keys.
    fn described_maps(self) -> Option<&'n [Node<InputLine>]> {
        match &self.0.content {
            _ if self.1 != PrintedForm::Described => None,
            Content::Scalar(scalar) if scalar.text.is_empty() => Some(&[]),
            Content::Map(_) => Some(std::slice::from_ref(self.0)),
            Content::List(items) if items.iter().all(|item| matches!(item.content, Content::Map(_))) => Some(items),
            _ => None,
        }
    }

    /// The innermost place wins.
    fn placed<T>(self, result: Result<T, Misfit>) -> Result<T, Misfit> {
        result.map_err(|misfit| Misfit { at: misfit.at.or(Some(self.0.at.clone())), ..misfit })
    }
}

impl<'de> IntoDeserializer<'de, Misfit> for Tree<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Tree<'de> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.placed(match &self.0.content {
            Content::Null => visitor.visit_unit(),
            Content::Scalar(scalar) => visitor.visit_borrowed_str(&scalar.text),
            Content::List(items) => self.visit_items(items, visitor),
            Content::Map(_) => self.visit_fields(std::slice::from_ref(self.0), visitor),
        })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.described_maps() {
            Some(items) => self.visit_items(items, visitor),
            None => self.deserialize_any(visitor),
        }
    }

    /// serde would otherwise take a list's items as a struct's fields, in order.
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match (self.described_maps(), &self.0.content) {
            (Some(maps), _) => self.visit_fields(maps, visitor),
            (None, Content::Map(_)) => self.deserialize_any(visitor),
            (None, _) => self.placed(Err(de::Error::custom("a map of fields is expected here"))),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        self.placed(visitor.visit_enum(self.0.as_str().unwrap_or_default().into_deserializer()))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.placed(visitor.visit_some(self))
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.0.as_bool() {
            Some(value) => visitor.visit_bool(value),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.0.as_integer() {
            Some(value) => self.placed(visitor.visit_i64(value)),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_i64(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 u8 u16 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct tuple
        tuple_struct identifier
    }
}
