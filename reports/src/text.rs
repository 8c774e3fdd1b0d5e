//! Keeps users' text as text in pages and pictures, and writes numbers for people.

use motenet_emulator::Outcome;

/// `text` as the content or a quoted attribute of an HTML or SVG element.
pub(crate) fn escape_markup(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in printable(text).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '"' => escaped.push_str("&quot;"),
            '\'' => escaped.push_str("&#39;"),
            other => escaped.push(other),
        }
    }
    escaped
}

/// Replaces the characters that XML forbids or a terminal would act on.
pub(crate) fn printable(text: &str) -> String {
    let replace = |character| match character {
        '\t' | '\n' | '\r' => ' ',
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        control if char::is_control(control) => char::REPLACEMENT_CHARACTER,
        other => other,
    };
    text.chars().map(replace).collect()
}

/// `text`, cut to `limit` characters by an ellipsis in its middle, since names often differ only at their ends.
pub fn shorten(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.to_owned();
    }
    let head = limit / 2;
    let tail = limit.saturating_sub(head + 1);
    let offset = |index| text.char_indices().nth(index).map_or(text.len(), |(offset, _)| offset);
    format!("{}…{}", &text[..offset(head)], &text[offset(length - tail)..])
}

/// A number with commas between thousands and three significant digits, or all of its whole digits.
pub fn number(value: f64) -> String {
    let magnitude = value.abs();
    if value == 0.0 {
        return "0".to_owned();
    }
    if !(1e-6..1e15).contains(&magnitude) {
        return format!("{value:.2e}");
    }
    let decimals = (2 - magnitude.log10().floor() as i32).max(0) as usize;
    let digits = format!("{magnitude:.decimals$}");
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let mut text = String::from(if value < 0.0 { "-" } else { "" });
    for (index, digit) in whole.chars().enumerate() {
        if index > 0 && (whole.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    match fraction.trim_end_matches('0') {
        "" => text,
        fraction => format!("{text}.{fraction}"),
    }
}

/// A number with two significant digits, or all of its whole digits.
pub(crate) fn rough(value: f64) -> String {
    number(if value >= 10.0 {
        value.round()
    } else {
        format!("{value:.1e}").parse().unwrap_or(value)
    })
}

/// Some seconds for a sentence, such as `8.24 h`.
pub(crate) fn time(seconds: f64) -> String {
    let (size, unit) = time_unit(seconds);
    number(seconds / size) + unit
}

/// The seconds in the unit that suits so many, and its name.
pub(crate) fn time_unit(seconds: f64) -> (f64, &'static str) {
    const LARGE: [(f64, &str); 3] = [(86_400.0, " days"), (3600.0, " h"), (60.0, " min")];
    let small = if seconds > 0.0 && seconds < 1.0 { (0.001, " ms") } else { (1.0, " s") };
    LARGE.into_iter().find(|unit| seconds >= 3.0 * unit.0).unwrap_or(small)
}

/// A count with its noun, such as `1 link` or `1,200 runs`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(count as f64), if count == 1 { "" } else { "s" })
}

/// `least to most`, or one of them if they are the same.
pub(crate) fn span(least: String, most: String) -> String {
    if least == most { most } else { format!("{least} to {most}") }
}

/// `a, b and c`.
pub(crate) fn listed(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    listed_with(&strings(items), "and")
}

/// `a, b and c`, with `last` in place of "and".
pub(crate) fn listed_with(items: &[String], last: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [rest @ .., end] => format!("{} {last} {end}", rest.join(", ")),
    }
}

pub(crate) fn joined(items: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    strings(items).join(separator)
}

/// A loop, since `collect` compiles to several times as much code for each iterator.
pub(crate) fn strings(items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut strings = Vec::new();
    for item in items {
        strings.push(item.as_ref().to_owned());
    }
    strings
}

/// What boards must be built with to do as in this run. Empty if the default sizes will do.
pub fn board_sizes(outcome: &Outcome) -> String {
    let sizes = joined(outcome.build_with.iter().map(|(name, size)| format!("{name}={size}")), " ");
    if sizes.is_empty() { sizes } else { format!("must be built with {sizes}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        let cases = [
            (1234567.8, "1,234,568"),
            (100.0, "100"),
            (12.345, "12.3"),
            (0.30000000000000004, "0.3"),
            (-1500.0, "-1,500"),
            (0.00123456, "0.00123"),
            (2.5e20, "2.50e20"),
        ];
        for (value, text) in cases {
            assert_eq!(number(value), text);
        }
    }

    #[test]
    fn markup_stays_text() {
        assert_eq!(
            escape_markup("<a b='c'>&\"\u{1}"),
            "&lt;a b=&#39;c&#39;&gt;&amp;&quot;\u{fffd}"
        );
    }

    #[test]
    fn long_names_keep_both_ends() {
        assert_eq!(shorten("networks/Zürich-2012.gml", 11), "netwo…2.gml");
        assert_eq!(shorten("ring:8", 11), "ring:8");
    }
}
