//! Lets serde fill a type from a YAML tree, so that a value of the wrong shape is reported with its line.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use thiserror::Error;

use crate::manifest::{Content, Node};
use crate::supplied::{InputLine, SuppliedError};

/// Any scalar serves as text, and a null field counts as absent.
pub fn typed<T: DeserializeOwned>(node: &Node<InputLine>) -> Result<T, SuppliedError> {
    T::deserialize(Tree(node))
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
struct Tree<'n>(&'n Node<InputLine>);

impl Tree<'_> {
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
            Content::List(items) => visitor.visit_seq(SeqDeserializer::new(items.iter().map(Tree))),
            Content::Map(fields) => {
                let present = fields.iter().filter(|(_, field)| !matches!(field.value.content, Content::Null));
                visitor.visit_map(MapDeserializer::new(present.map(|(key, field)| (key.as_str(), Tree(&field.value)))))
            }
        })
    }

    /// serde would otherwise take a list's items as the fields, in order.
    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Misfit> {
        match self.0.content {
            Content::Map(_) => self.deserialize_any(visitor),
            _ => self.placed(Err(de::Error::custom("a map of fields is expected here"))),
        }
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
        i8 i16 i32 u8 u16 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq tuple
        tuple_struct map identifier
    }
}
