//! Reads a figure with its scale and unit: `$4.2 billion`, `3 to 6 months`, `1.2亿元`, `百分之九十二`.

use super::numerals::{self, Number, number};
use super::units::{COUNT_SCALES, CURRENCIES, MONEY_SCALES, MONTH, SCALES, UNITS};
use crate::text::{is_han, strip_prefix_ignoring_case};

/// A figure in the base unit of its kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub text: String,
    pub low: f64,
    pub high: f64,
    /// How far off the figure may be through rounding alone.
    pub rounding: f64,
    /// Empty for a plain count.
    pub unit: &'static str,
}

impl Quantity {
    pub const YEAR: &str = "year";

    fn new(low: f64, high: f64, rounding: f64, unit: &'static str) -> Self {
        Self { text: String::new(), low, high, rounding, unit }
    }

    pub fn term(&self) -> String {
        format!("{}{}", (self.low * 1000.0).round() / 1000.0, self.unit)
    }
}

/// The quantity that `text` starts with, and its length in bytes.
pub fn read(text: &str) -> Option<(Quantity, usize)> {
    let readers: [Reader; 4] = [in_shares, in_two_units, between, one_and_a_half];
    let (quantity, rest) = readers.iter().find_map(|reader| reader(text))?;
    let length = text.len() - rest.len();
    Some((Quantity { text: text[..length].into(), ..quantity }, length))
}

/// Gives a quantity without its text, and what follows it.
type Reader = fn(&str) -> Option<(Quantity, &str)>;

fn in_shares(text: &str) -> Option<(Quantity, &str)> {
    let (percent, rest) = numerals::share(text)?;
    Some((Quantity::new(percent, percent, percent * 0.08, "%"), rest))
}

/// "between 5% and 7%", or "between 30 and 50 percent".
fn between(text: &str) -> Option<(Quantity, &str)> {
    let bare = |text: &str| Some(number(text.trim_start_matches(['$', '€', '£']))?.0.value);
    let first = strip_prefix_ignoring_case(text, "between ")?;
    let (low, rest) = in_units(first)?;
    let second = rest.strip_prefix(" and ")?;
    let (high, rest) = in_units(second)?;
    let is_complete = low.unit == high.unit && low.low * 50.0 > high.low;
    let low = if is_complete { low.low } else { bare(first)? * high.low / bare(second)? };
    (low < high.high && high.unit != Quantity::YEAR).then_some((Quantity { low, ..high }, rest))
}

/// "a year and a half".
fn one_and_a_half(text: &str) -> Option<(Quantity, &str)> {
    let ((unit, size), rest) = longest(text.strip_prefix("a ").or_else(|| text.strip_prefix("an "))?, UNITS)?;
    Some((Quantity::new(1.5 * size, 1.5 * size, size / 25.0, unit), rest.strip_prefix(" and a half")?))
}

/// "1 h 15 min" and 一小时十五分钟 are one figure.
fn in_two_units(text: &str) -> Option<(Quantity, &str)> {
    let (large, rest) = in_units(text)?;
    let joined = [" and ", "零", " "].iter().find_map(|joint| rest.strip_prefix(joint)).unwrap_or(rest);
    let adds = |small: &Quantity| {
        let is_one_time = |time: &Quantity| time.unit == "s" && time.low == time.high;
        // Not "30 minutes and 20 minutes", nor "three days and 20 minutes".
        let next_unit = [60.0, 3600.0].into_iter().find(|unit| small.low < *unit && large.low >= *unit);
        is_one_time(&large)
            && is_one_time(small)
            && next_unit.is_some_and(|unit| large.low % unit == 0.0 && large.low < 60.0 * unit)
    };
    Some(match in_units(joined).filter(|(small, _)| adds(small)) {
        Some((small, rest)) => {
            (Quantity::new(large.low + small.low, large.high + small.high, small.rounding, "s"), rest)
        }
        None => (large, rest),
    })
}

fn in_units(text: &str) -> Option<(Quantity, &str)> {
    let currency = CURRENCIES.iter().find_map(|(sign, unit)| Some((text.strip_prefix(sign)?, *unit)));
    let percent = text.strip_prefix("百分之").map(|rest| (rest, "%"));
    let (rest, sign) = currency.or(percent).map_or((text, None), |(rest, unit)| (rest, Some(unit)));
    let (low, high, rest) = range(rest)?;
    let short_scales = if currency.is_some() { MONEY_SCALES } else { COUNT_SCALES };
    let rest = without_more(rest);
    let (scale, rest) = longest(rest, SCALES).or_else(|| longest(rest, short_scales)).unwrap_or((1.0, rest));
    let named = if sign.is_some() { None } else { longest(without_more(rest), UNITS) };
    let ((unit, factor), rest) = named.unwrap_or(((sign.unwrap_or(""), 1.0), without_more(rest)));
    // "One", 一, 十 and 千 are often no figure.
    let is_plain = sign.is_none() && scale == 1.0 && ["", "date", "celsius", "l"].contains(&unit);
    let counts = if text.starts_with(is_han) {
        named.is_some() && unit.is_empty() && low.value > 3.0
    } else {
        low.value > 1.0
    };
    if (low.is_spelt && is_plain && !counts) || rest.starts_with(continues_word) {
        return None;
    }
    let size = scale * factor;
    // 三百多 is anything up to 400.
    let is_open = text[..text.len() - rest.len()].contains(['多', '余']);
    let high = Number { value: high.value * if is_open { 1.3 } else { 1.0 }, ..high };
    let rounding = match factor {
        // Twelve weeks are three months.
        MONTH => (high.value * 0.08).min(0.3) * size,
        _ => (high.last_place / 2.0).min(high.value * 0.025) * size,
    };
    let quantity = match (low.value * size, high.value * size) {
        _ if is_year(&text[..text.len() - rest.len()]) => {
            Quantity::new(low.value, low.value, 0.0, Quantity::YEAR)
        }
        (low, high) if unit == "fahrenheit" => {
            Quantity::new((low - 32.0) / 1.8, (high - 32.0) / 1.8, 0.6, "celsius")
        }
        (low, high) => Quantity::new(low, high, rounding, unit),
    };
    Some((quantity, rest))
}

/// The two ends of a range, or one number twice.
fn range(text: &str) -> Option<(Number, Number, &str)> {
    let (mut low, mut rest) = compound(text)?;
    if let Some(after) = ["个半", " and a half"].iter().find_map(|half| rest.strip_prefix(half)) {
        (low.value, rest) = (low.value + 0.5, after);
    }
    // In 30万到40万 the scale is given twice.
    let scaled = || {
        let (scale, rest) = longest(rest, SCALES)?;
        range_end(rest).filter(|(_, rest)| longest(rest, SCALES).is_some_and(|(again, _)| again == scale))
    };
    let (high, rest) =
        range_end(rest).or_else(scaled).filter(|(high, _)| high.value > low.value).unwrap_or((low, rest));
    Some((low, high, rest))
}

fn without_more(text: &str) -> &str {
    text.strip_prefix(['多', '余']).unwrap_or(text)
}

fn is_year(written: &str) -> bool {
    let earliest = if written.ends_with('年') { 300 } else { 1500 };
    written.trim_end_matches(['年', ' ']).parse().is_ok_and(|year: u32| (earliest..=2100).contains(&year))
}

fn continues_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric()
}

fn range_end(text: &str) -> Option<(Number, &str)> {
    let text = text.strip_prefix('%').unwrap_or(text).trim_start();
    let rest = ["-", "–", "~", "～", "to ", "至", "到"].iter().find_map(|dash| text.strip_prefix(dash))?;
    compound(rest.trim_start().trim_start_matches(['$', '€', '£']))
}

/// A number, with the smaller part that may follow its scale: 三亿七千万, 三万五, "two hundred and fifty".
fn compound(text: &str) -> Option<(Number, &str)> {
    let (first, rest) = number(text)?;
    let whole = || {
        let (scale, rest) = longest(rest, SCALES)?;
        let joints: &[&str] = if scale == 100.0 { &[" and ", " "] } else { &[" "] };
        let spaced = joints.iter().find_map(|joint| rest.strip_prefix(joint));
        let written = spaced.unwrap_or(rest);
        let (second, rest) = number(written).filter(|(second, _)| second.is_spelt == first.is_spelt)?;
        let (size, rest) = match longest(rest, SCALES).filter(|(smaller, _)| *smaller < scale) {
            Some(scaled) => scaled,
            None if !second.is_spelt || second.value < 1.0 => return None,
            None if spaced.is_some()
                && (scale > 100.0 || longest(rest, SCALES).is_some_and(|it| it.0 == scale)) =>
            {
                return None;
            }
            None if spaced.is_some() || second.value >= 10.0 || written.starts_with('零') => (1.0, rest),
            // 十万一年 is 100,000 a year.
            None if second.value == 1.0 => return None,
            None => (scale / 10.0, rest),
        };
        let value = first.value * scale + second.value * size;
        (second.value * size < scale)
            .then_some((Number { value, last_place: second.last_place * size, is_spelt: false }, rest))
    };
    whole().or(Some((first, rest)))
}

/// The longest name in `table` that `text` starts with, as a whole word or its plural.
fn longest<'a, T: Copy>(text: &'a str, table: &[(&str, T)]) -> Option<(T, &'a str)> {
    let text = text.strip_prefix([' ', '\u{a0}', '-']).unwrap_or(text);
    let names = table.iter().flat_map(|(names, value)| names.split('|').map(move |name| (name, *value)));
    let matches = names.filter_map(|(name, value)| {
        let rest = strip_prefix_ignoring_case(text, name)?;
        let rest = rest.strip_prefix('s').filter(|_| name.len() > 1).unwrap_or(rest);
        (!rest.starts_with(continues_word) || !name.is_ascii()).then_some((value, rest))
    });
    matches.min_by_key(|(_, rest)| rest.len())
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn figures_come_out_in_base_units() {
        let figures = [
            ("1.5 km long", 1500.0, 1500.0, "m"),
            ("1,500 m", 1500.0, 1500.0, "m"),
            ("$4.5 billion", 4.5e9, 4.5e9, "usd"),
            ("$3m", 3e6, 3e6, "usd"),
            ("3 to 6 hours", 10800.0, 21600.0, "s"),
            ("10%-20%", 10.0, 20.0, "%"),
            ("1.5亿元", 1.5e8, 1.5e8, "cny"),
            ("百分之九十二", 92.0, 92.0, "%"),
            ("三百万人", 3e6, 3e6, ""),
            ("2023年", 2023.0, 2023.0, "year"),
            ("2000 ms", 2.0, 2.0, "s"),
            ("forty-five minutes", 2700.0, 2700.0, "s"),
            ("一个半小时", 5400.0, 5400.0, "s"),
            ("一小时十五分钟", 4500.0, 4500.0, "s"),
            ("2 minutes and 30 seconds", 150.0, 150.0, "s"),
            ("30 minutes and 20 minutes", 1800.0, 1800.0, "s"),
            ("five cents", 0.05, 0.05, "usd"),
            ("三千五元", 3500.0, 3500.0, "cny"),
            ("three in five", 60.0, 60.0, "%"),
            ("a quarter of them", 25.0, 25.0, "%"),
            ("between 30 and 50 percent", 30.0, 50.0, "%"),
            ("30万到40万元", 3e5, 4e5, "cny"),
            ("三亿七千万元", 3.7e8, 3.7e8, "cny"),
            ("3亿7000万元", 3.7e8, 3.7e8, "cny"),
            ("两万三千人", 23e3, 23e3, ""),
            ("三万五", 35e3, 35e3, ""),
            ("一万零五米", 10_005.0, 10_005.0, "m"),
            ("十万一年", 1e5, 1e5, ""),
            ("two hundred and fifty metres", 250.0, 250.0, "m"),
            ("two thousand five hundred euros", 2500.0, 2500.0, "eur"),
            ("between two hundred and three hundred metres", 200.0, 300.0, "m"),
            ("$5 million two years ago", 5e6, 5e6, "usd"),
            ("七成", 70.0, 70.0, "%"),
            ("212°F", 100.0, 100.0, "celsius"),
        ];
        for (text, low, high, unit) in figures {
            let (quantity, _) = read(text).expect(text);
            assert_eq!((quantity.low, quantity.high, quantity.unit), (low, high, unit), "{text}");
        }
    }

    #[test]
    fn words_and_versions_are_not_figures() {
        for text in
            ["一致", "十分", "千万不要", "一个", "one of them", "a third option", "1.2.3", "3rd", "2FA"]
        {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
