//! Exact arithmetic on JSON numbers. Floats would pass 2^53 + 1 as 2^53, and refuse 0.07 as a
//! multiple of 0.01.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde_json::Number;

/// `digits` × 10^`exponent`. The digits neither start nor end with a zero, so equal numbers are
/// equal here, and zero has none.
#[derive(Debug, PartialEq, Eq)]
pub struct Decimal {
    negative: bool,
    digits: Cow<'static, str>,
    exponent: i64,
}

/// A number that a schema compares values with.
pub struct Limit {
    /// As the document writes it.
    pub text: &'static str,
    /// As it is compared.
    pub value: Decimal,
}

/// The most zeros that [`Decimal::plain`] writes out.
const MOST_ZEROS: i64 = 400;

impl From<&Number> for Decimal {
    fn from(number: &Number) -> Self {
        Decimal::parse(&number.to_string())
    }
}

impl Decimal {
    /// Reads text that is known to be a JSON number.
    pub fn parse(text: &str) -> Decimal {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let beyond = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
        let exponent = i64::from(exponent.parse().unwrap_or(beyond));
        let unsigned = mantissa.trim_start_matches('-');
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let all = [whole, fraction].concat();
        let zeros = all.len() - all.trim_end_matches('0').len();
        match all.trim_matches('0') {
            "" => Decimal::from_parts(false, "", 0),
            digits => Decimal {
                negative: mantissa.starts_with('-'),
                digits: digits.to_owned().into(),
                exponent: exponent + zeros as i64 - fraction.len() as i64,
            },
        }
    }

    /// Whether it is negative, its digits and its exponent.
    pub fn parts(&self) -> (bool, &str, i64) {
        (self.negative, &self.digits, self.exponent)
    }

    /// From what [`Decimal::parts`] gave.
    pub const fn from_parts(negative: bool, digits: &'static str, exponent: i64) -> Decimal {
        Decimal { negative, digits: Cow::Borrowed(digits), exponent }
    }

    /// Whether it has no fraction.
    pub fn is_integer(&self) -> bool {
        self.exponent >= 0
    }

    /// Whether it is a whole number of steps.
    pub fn is_multiple_of(&self, step: &Decimal) -> bool {
        if self.digits.is_empty() {
            return true;
        }
        let Ok(shift) = usize::try_from(self.exponent - step.exponent) else {
            return false;
        };
        // No real step has more digits than this; the API is left to judge one that does.
        let Ok(divisor) = step.digits.parse::<u64>().map(u128::from) else {
            return true;
        };
        // A u64 holds fewer than 64 factors of 2 or 5, so further zeros change nothing.
        let digits = self.digits.bytes().chain(std::iter::repeat_n(b'0', shift.min(64)));
        digits.fold(0, |rest, digit| (rest * 10 + u128::from(digit - b'0')) % divisor) == 0
    }

    /// The number without an exponent or needless zeros, unless that would be absurdly long.
    pub fn plain(&self) -> Option<String> {
        if self.exponent.abs() > MOST_ZEROS {
            return None;
        }
        let sign = if self.negative { "-" } else { "" };
        let places = self.exponent.unsigned_abs() as usize;
        Some(if self.is_integer() {
            format!("{sign}{:0>1}{}", self.digits, "0".repeat(places))
        } else {
            let padded = format!("{:0>width$}", self.digits, width = places + 1);
            let (whole, fraction) = padded.split_at(padded.len() - places);
            format!("{sign}{whole}.{fraction}")
        })
    }

    fn magnitude(&self) -> Option<(i64, &str)> {
        let places = self.exponent + self.digits.len() as i64;
        (!self.digits.is_empty()).then_some((places, &*self.digits))
    }
}

impl std::fmt::Display for Decimal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sign = if self.negative { "-" } else { "" };
        write!(f, "{sign}{:0>1}e{}", self.digits, self.exponent)
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.negative, other.negative) {
            (false, false) => self.magnitude().cmp(&other.magnitude()),
            (true, true) => other.magnitude().cmp(&self.magnitude()),
            (ours, theirs) => theirs.cmp(&ours),
        }
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::Decimal;

    #[test]
    fn orders_by_value() {
        let rising =
            ["-1e400", "-10.5", "-0.1", "0", "1e-30", "0.07", "1", "10.5", "9007199254740992", "9007199254740993"];
        for pair in rising.windows(2) {
            assert!(Decimal::parse(pair[0]) < Decimal::parse(pair[1]), "{pair:?}");
        }
        assert_eq!(Decimal::parse("10.50"), Decimal::parse("1.05e+1"));
        assert_eq!(Decimal::parse("-0.0"), Decimal::parse("0"));
    }

    #[test]
    fn finds_multiples_exactly() {
        let cases = [
            ("0.07", "0.01", true),
            ("0.075", "0.01", false),
            ("1e999", "8", true),
            ("1e999", "3", false),
            ("5", "10", false),
            ("-7.5", "2.5", true),
        ];
        for (number, step, expected) in cases {
            assert_eq!(Decimal::parse(number).is_multiple_of(&Decimal::parse(step)), expected, "{number} / {step}");
        }
    }

    #[test]
    fn writes_plain_digits() {
        for (given, plain) in [("5.0", "5"), ("1.2e7", "12000000"), ("-15e-4", "-0.0015"), ("0.0", "0")] {
            assert_eq!(Decimal::parse(given).plain().as_deref(), Some(plain));
        }
        assert_eq!(Decimal::parse("1e999").plain(), None);
    }
}
