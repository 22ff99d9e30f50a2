//! Numbers that keep their spelling and compare by exact value.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

/// Holds the text of a valid JSON number.
#[derive(Clone, Debug)]
pub(crate) struct Number(Box<str>);

/// `0.digits * 10^exponent`, with no leading or trailing zero in `digits`. Every spelling of a
/// number has the same one: `120` and `1.20e2` both have the digits `12` and the exponent 3.
#[derive(Hash)]
struct Normal {
    /// -1, 0 or 1.
    sign: i8,
    exponent: i128,
    digits: Vec<u8>,
}

impl Number {
    /// `text` must follow JSON's grammar for numbers.
    pub(super) fn from_valid(text: impl Into<Box<str>>) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The nearest double; infinite past its range.
    pub fn as_f64(&self) -> f64 {
        self.0.parse().unwrap_or(f64::NAN)
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.as_i128()?.try_into().ok()
    }

    pub fn as_i128(&self) -> Option<i128> {
        if let Ok(plain) = self.0.parse() {
            return Some(plain);
        }
        let normal = self.normal();
        let zeros = u32::try_from(normal.exponent - normal.digits.len() as i128).ok()?;
        let digits = normal.digits.iter().try_fold(0i128, |sum, digit| {
            sum.checked_mul(10)?.checked_add(i128::from(digit - b'0'))
        })?;
        let size = digits.checked_mul(10i128.checked_pow(zeros)?)?;
        Some(size * i128::from(normal.sign))
    }

    pub fn is_integer(&self) -> bool {
        let normal = self.normal();
        normal.exponent >= normal.digits.len() as i128
    }

    fn normal(&self) -> Normal {
        let unsigned = self.0.trim_start_matches('-');
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        // An exponent too long for 64 bits counts as the furthest one that fits.
        let extreme = if exponent.starts_with('-') {
            i64::MIN
        } else {
            i64::MAX
        };
        let exponent = exponent.parse::<i64>().unwrap_or(extreme);
        let whole_digits = mantissa.find('.').unwrap_or(mantissa.len());
        let mut digits: Vec<u8> = mantissa.bytes().filter(u8::is_ascii_digit).collect();
        let Some(first) = digits.iter().position(|digit| *digit != b'0') else {
            return Normal {
                sign: 0,
                exponent: 0,
                digits: Vec::new(),
            };
        };
        digits.drain(..first);
        while digits.last() == Some(&b'0') {
            digits.pop();
        }
        Normal {
            sign: if self.0.starts_with('-') { -1 } else { 1 },
            exponent: i128::from(exponent) + whole_digits as i128 - first as i128,
            digits,
        }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.0 == other.0 {
            return Ordering::Equal;
        }
        let left = self.normal();
        let right = other.normal();
        let size = (left.exponent, &left.digits).cmp(&(right.exponent, &right.digits));
        let within_sign = if left.sign < 0 { size.reverse() } else { size };
        left.sign.cmp(&right.sign).then(within_sign)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.normal().hash(state);
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
