//! Reads a figure with its scale and unit: `$4.2 billion`, `3 to 6 months`, `1.2亿元`, `百分之九十二`.

use crate::text::strip_prefix_ignoring_case;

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

    pub fn term(&self) -> String {
        format!("{}{}", (self.low * 1000.0).round() / 1000.0, self.unit)
    }
}

const CURRENCIES: &[(&str, &str)] =
    &[("US$", "usd"), ("$", "usd"), ("€", "eur"), ("£", "gbp"), ("¥", "cny"), ("￥", "cny")];

const SCALES: &[(&str, f64)] = &[
    ("thousand", 1e3),
    ("million|mn|百万", 1e6),
    ("billion|bn", 1e9),
    ("trillion|万亿", 1e12),
    ("万", 1e4),
    ("千万", 1e7),
    ("亿", 1e8),
];
/// After a currency sign, `m` is a million and not a metre.
const MONEY_SCALES: &[(&str, f64)] = &[("k", 1e3), ("m", 1e6), ("b", 1e9), ("t", 1e12)];

const DAY: f64 = 86_400.0;
const UNITS: &[(&str, (&str, f64))] = &[
    ("%|％|percent|per cent", ("%", 1.0)),
    ("percentage point|个百分点", ("points", 1.0)),
    ("x|×|times|倍", ("times", 1.0)),
    ("mm|millimetre|millimeter|毫米", ("m", 1e-3)),
    ("nm|nanometre|nanometer|纳米", ("m", 1e-9)),
    ("cm|centimetre|centimeter|厘米", ("m", 1e-2)),
    ("m|metre|meter|米", ("m", 1.0)),
    ("km|kilometre|kilometer|公里|千米", ("m", 1e3)),
    ("inch|inches|英寸", ("m", 0.0254)),
    ("ft|foot|feet|英尺", ("m", 0.3048)),
    ("mi|mile|英里", ("m", 1609.344)),
    ("m²|square metre|square meter|平方米", ("m2", 1.0)),
    ("km²|sq km|square kilometre|square kilometer|平方公里|平方千米", ("m2", 1e6)),
    ("hectare|公顷", ("m2", 1e4)),
    ("km/h|kph|公里/小时|公里每小时", ("km/h", 1.0)),
    ("mph", ("km/h", 1.609_344)),
    ("mg|milligram|毫克", ("kg", 1e-6)),
    ("g|gram|克", ("kg", 1e-3)),
    ("kg|kilogram|公斤|千克", ("kg", 1.0)),
    ("斤", ("kg", 0.5)),
    ("lb|pound|磅", ("kg", 0.453_592)),
    ("ton|tonne|吨", ("kg", 1e3)),
    ("ml|millilitre|milliliter|毫升", ("l", 1e-3)),
    ("l|litre|liter|升", ("l", 1.0)),
    ("µs|microsecond|微秒", ("s", 1e-6)),
    ("ms|millisecond|毫秒", ("s", 1e-3)),
    ("s|sec|second|秒|秒钟", ("s", 1.0)),
    ("min|minute|分钟", ("s", 60.0)),
    ("h|hr|hour|小时|个小时", ("s", 3600.0)),
    ("day|天", ("s", DAY)),
    ("week|周|个星期", ("s", 7.0 * DAY)),
    ("month|个月", ("s", 30.44 * DAY)),
    ("year|yr|年", ("s", 365.25 * DAY)),
    ("byte|字节", ("bytes", 1.0)),
    ("kb|kib", ("bytes", 1024.0)),
    ("mb|mib", ("bytes", 1_048_576.0)),
    ("gb|gib", ("bytes", 1_073_741_824.0)),
    ("tb|tib", ("bytes", 1_099_511_627_776.0)),
    ("mbps", ("bit/s", 1e6)),
    ("gbps", ("bit/s", 1e9)),
    ("hz|赫兹", ("hz", 1.0)),
    ("mhz", ("hz", 1e6)),
    ("ghz", ("hz", 1e9)),
    ("w|watt|瓦", ("w", 1.0)),
    ("kw|kilowatt|千瓦", ("w", 1e3)),
    ("mw|megawatt|兆瓦", ("w", 1e6)),
    ("gw|gigawatt|吉瓦", ("w", 1e9)),
    ("wh|瓦时", ("wh", 1.0)),
    ("kwh|千瓦时", ("wh", 1e3)),
    ("mah|毫安时|毫安", ("mah", 1.0)),
    ("°c|℃|degrees celsius|摄氏度|度", ("celsius", 1.0)),
    ("°f|℉|degrees fahrenheit|华氏度", ("fahrenheit", 1.0)),
    ("usd|dollar|美元", ("usd", 1.0)),
    ("eur|euro|欧元", ("eur", 1.0)),
    ("gbp|英镑", ("gbp", 1.0)),
    ("cny|rmb|yuan|元|元人民币", ("cny", 1.0)),
    ("jpy|yen|日元", ("jpy", 1.0)),
    ("people|人|名|个|台|辆|件|家|次|条", ("", 1.0)),
    ("月|日|号|季度", ("date", 1.0)),
];

/// The quantity that `text` starts with, and its length in bytes.
pub fn read(text: &str) -> Option<(Quantity, usize)> {
    let currency = CURRENCIES.iter().find_map(|(sign, unit)| Some((text.strip_prefix(sign)?, *unit)));
    let percent = text.strip_prefix("百分之").map(|rest| (rest, "%"));
    let (rest, sign) = currency.or(percent).map_or((text, None), |(rest, unit)| (rest, Some(unit)));
    let (low, after_low) = number(rest)?;
    let range = range_end(after_low).filter(|(high, _)| high.value > low.value);
    let (high, rest) = range.unwrap_or((low, after_low));
    let short_scales = &MONEY_SCALES[..if currency.is_some() { MONEY_SCALES.len() } else { 1 }];
    let rest = rest.strip_prefix(['多', '余']).unwrap_or(rest);
    let (scale, rest) = longest(rest, SCALES).or_else(|| longest(rest, short_scales)).unwrap_or((1.0, rest));
    let named = if sign.is_some() { None } else { longest(rest, UNITS) };
    let ((mut unit, mut factor), rest) = named.unwrap_or(((sign.unwrap_or(""), 1.0), rest));
    let written = &text[..text.len() - rest.len()];
    // 一, 十 and 千 start many words that are not figures.
    let is_wordlike =
        low.is_spelt && sign.is_none() && (named.is_none() || ["", "date", "celsius"].contains(&unit));
    if (is_wordlike && (scale == 1.0 || written.starts_with('千'))) || rest.starts_with(continues_word) {
        return None;
    }
    let digits = written.trim_end_matches(['年', ' ']);
    let is_year = digits.len() == 4 && digits.parse().is_ok_and(|year: u32| (1500..=2100).contains(&year));
    if is_year {
        (unit, factor) = (Quantity::YEAR, 1.0);
    }
    let size = scale * factor;
    let rounding = if is_year { 0.0 } else { (high.last_place / 2.0).min(high.value * 0.025) * size };
    let quantity =
        Quantity { text: written.into(), low: low.value * size, high: high.value * size, rounding, unit };
    Some((quantity, written.len()))
}

fn continues_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric()
}

#[derive(Clone, Copy)]
struct Number {
    value: f64,
    /// The worth of the last digit that is not a trailing zero.
    last_place: f64,
    is_spelt: bool,
}

fn number(text: &str) -> Option<(Number, &str)> {
    if !text.starts_with(|letter: char| letter.is_ascii_digit()) {
        return chinese_number(text);
    }
    let bytes = text.as_bytes();
    let digits_at = |at: usize| bytes[at..].iter().take(20).take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits_at(0);
    while end < 24 && bytes.get(end) == Some(&b',') && digits_at(end + 1) == 3 {
        end += 4;
    }
    let decimals = if bytes.get(end) == Some(&b'.') { digits_at(end + 1) } else { 0 };
    end += decimals + usize::from(decimals > 0);
    if bytes.get(end) == Some(&b'.') && digits_at(end + 1) > 0 {
        return None;
    }
    let digits = text[..end].replace(',', "");
    let zeros = digits.len() - digits.trim_end_matches('0').len();
    let place = if decimals > 0 { -(decimals as i32) } else { zeros as i32 };
    Some((
        Number { value: digits.parse().ok()?, last_place: 10f64.powi(place), is_spelt: false },
        &text[end..],
    ))
}

/// Up to 九千九百九十九; 万 and 亿 are scales.
fn chinese_number(text: &str) -> Option<(Number, &str)> {
    let (mut total, mut digit, mut end) = (0.0, None, 0);
    for (at, letter) in text.char_indices().take(8) {
        let numeral = if letter == '两' { '二' } else { letter };
        if let Some(value) = "零一二三四五六七八九".chars().position(|known| known == numeral) {
            if digit.is_some_and(|digit| digit > 0.0) {
                return None;
            }
            digit = Some(value as f64);
        } else if let Some(power) = "十百千".chars().position(|known| known == numeral) {
            total += digit.take().or((power == 0).then_some(1.0))? * 10f64.powi(power as i32 + 1);
        } else {
            break;
        }
        end = at + letter.len_utf8();
    }
    let value = total + digit.unwrap_or(0.0);
    (end > 0).then(|| (Number { value, last_place: 1.0, is_spelt: true }, &text[end..]))
}

fn range_end(text: &str) -> Option<(Number, &str)> {
    let text = text.strip_prefix('%').unwrap_or(text).trim_start();
    let rest = ["-", "–", "~", "～", "to ", "至", "到"].iter().find_map(|dash| text.strip_prefix(dash))?;
    number(rest.trim_start().trim_start_matches(['$', '€', '£']))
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
        ];
        for (text, low, high, unit) in figures {
            let (quantity, _) = read(text).expect(text);
            assert_eq!((quantity.low, quantity.high, quantity.unit), (low, high, unit), "{text}");
        }
    }

    #[test]
    fn words_and_versions_are_not_figures() {
        for text in ["一致", "十分", "千万不要", "一个", "1.2.3", "3rd", "2FA"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
