//! A statement of SQL and its parameters.

use std::borrow::Cow;
use std::marker::PhantomData;

/// A statement whose rows are not needed. Nothing from outside may be part of `sql`: bind it.
pub fn query(sql: impl Into<Cow<'static, str>>) -> Query {
    query_as(sql)
}

/// A statement whose rows are `T`s, such as tuples.
pub fn query_as<T>(sql: impl Into<Cow<'static, str>>) -> Query<T> {
    Query { statement: Statement { sql: sql.into(), parameters: Vec::new(), is_heavy: false }, rows: PhantomData }
}

/// A statement whose rows are `T`s.
pub struct Query<T = ()> {
    pub(super) statement: Statement,
    rows: PhantomData<fn() -> T>,
}

pub(super) struct Statement {
    pub sql: Cow<'static, str>,
    pub parameters: Vec<Parameter>,
    /// Whether it may take long, however small its parameters are.
    pub is_heavy: bool,
}

impl<T> Query<T> {
    /// Gives the next parameter its value.
    pub fn bind<V: Bind>(mut self, value: V) -> Self {
        self.statement.parameters.push(V::parameter(Some(&value)));
        self
    }

    /// Says that it may touch many rows, so that it does not run on a thread that serves calls.
    pub fn heavy(mut self) -> Self {
        self.statement.is_heavy = true;
        self
    }
}

/// A value or null. PostgreSQL wants to know the type of either.
pub enum Parameter {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

impl Parameter {
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Integer(_) => size_of::<i64>(),
            Self::Text(text) => text.as_ref().map_or(0, String::len),
            Self::Bytes(bytes) => bytes.as_ref().map_or(0, Vec::len),
        }
    }
}

/// What can be a parameter.
pub trait Bind {
    fn parameter(value: Option<&Self>) -> Parameter;
}

macro_rules! bind {
    ($kind:ident: $($type:ty),+) => {$(
        impl Bind for $type {
            fn parameter(value: Option<&Self>) -> Parameter {
                Parameter::$kind(value.map(|value| value.to_owned().into()))
            }
        }
    )+};
}

bind!(Integer: i64, i32, u32, bool);
bind!(Text: str, String);
bind!(Bytes: [u8], Vec<u8>);

impl<T: Bind + ?Sized> Bind for &T {
    fn parameter(value: Option<&Self>) -> Parameter {
        T::parameter(value.copied())
    }
}

impl<T: Bind> Bind for Option<T> {
    fn parameter(value: Option<&Self>) -> Parameter {
        T::parameter(value.and_then(Option::as_ref))
    }
}
