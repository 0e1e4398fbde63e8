//! What a statement returned, and how its rows become Rust values.

use serde::de::DeserializeOwned;

/// What one statement returned, and how many rows it changed.
#[derive(Default)]
pub(super) struct Outcome {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    pub changed: u64,
}

impl Outcome {
    pub fn read<T: FromRow>(&self) -> Result<Vec<T>, Damaged> {
        self.rows.iter().map(|values| T::from_row(&Row { columns: &self.columns, values })).collect()
    }
}

/// What a column holds.
pub enum Value {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

/// The column of this name does not hold what it should. Its value is left out, as it may be a payload.
#[derive(Debug)]
pub struct Damaged(pub(crate) String);

/// One row of a result.
pub struct Row<'a> {
    columns: &'a [String],
    values: &'a [Value],
}

impl<'a> Row<'a> {
    /// Reads the column called `name`.
    pub fn get<T: Column<'a>>(&self, name: &str) -> Result<T, Damaged> {
        let position = self.columns.iter().position(|column| column == name);
        self.at(position.ok_or_else(|| Damaged(name.into()))?)
    }

    /// Reads a column that holds JSON or null.
    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Damaged> {
        let json: Option<&str> = self.get(name)?;
        json.map(serde_json::from_str).transpose().map_err(|_| Damaged(name.into()))
    }

    fn at<T: Column<'a>>(&self, position: usize) -> Result<T, Damaged> {
        let value = self.values.get(position).and_then(T::read);
        value.ok_or_else(|| Damaged(self.columns.get(position).cloned().unwrap_or_default()))
    }
}

/// What a row can be read as.
pub trait FromRow: Sized {
    fn from_row(row: &Row<'_>) -> Result<Self, Damaged>;
}

macro_rules! tuples {
    ($(($($item:ident $position:tt),+))+) => {$(
        impl<$($item: for<'a> Column<'a>),+> FromRow for ($($item,)+) {
            fn from_row(row: &Row<'_>) -> Result<Self, Damaged> {
                Ok(($(row.at::<$item>($position)?,)+))
            }
        }
    )+};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
}

/// What a column can be read as.
pub trait Column<'a>: Sized {
    fn read(value: &'a Value) -> Option<Self>;
}

impl Column<'_> for i64 {
    fn read(value: &Value) -> Option<Self> {
        if let Value::Integer(number) = value { Some(*number) } else { None }
    }
}

impl Column<'_> for bool {
    fn read(value: &Value) -> Option<Self> {
        i64::read(value).map(|flag| flag != 0)
    }
}

impl<'a> Column<'a> for &'a str {
    fn read(value: &'a Value) -> Option<Self> {
        if let Value::Text(text) = value { Some(text) } else { None }
    }
}

impl Column<'_> for String {
    fn read(value: &Value) -> Option<Self> {
        <&str>::read(value).map(str::to_owned)
    }
}

impl Column<'_> for Vec<u8> {
    fn read(value: &Value) -> Option<Self> {
        if let Value::Bytes(bytes) = value { Some(bytes.clone()) } else { None }
    }
}

impl<'a, T: Column<'a>> Column<'a> for Option<T> {
    fn read(value: &'a Value) -> Option<Self> {
        if let Value::Null = value { Some(None) } else { T::read(value).map(Some) }
    }
}
