//! Tells names, which are made of words, from values that were drawn at random.

/// The length of the ASCII run at the start of `text` whose bytes pass the test.
pub fn run_length(text: &str, test: impl Fn(u8) -> bool) -> usize {
    text.bytes().position(|byte| !byte.is_ascii() || !test(byte)).unwrap_or(text.len())
}

/// The words and numbers of a name in any style: `dbPassword2`, `DB_PASSWORD` or `HTTPToken`.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|character: char| !character.is_ascii_alphanumeric());
        let capitals = run_length(rest, |byte| byte.is_ascii_uppercase());
        let small = run_length(&rest[capitals..], |byte| byte.is_ascii_lowercase());
        let length = match (capitals, small) {
            (0, 0) => run_length(rest, |byte| byte.is_ascii_digit()),
            (2.., 1..) => capitals - 1,
            _ => capitals + small,
        };
        let word;
        (word, rest) = rest.split_at(length);
        (length > 0).then_some(word)
    })
}

pub fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// In a random value, letters, capitals and digits change places so often that little of it is in long words.
pub fn is_random(value: &str) -> bool {
    const SHORT_WORDS: [&str; 12] = ["id", "Id", "to", "To", "is", "Is", "of", "Of", "By", "In", "On", "Or"];
    let (mut all, mut in_words, mut numbers) = (0, 0, 0);
    for word in words(value) {
        let vowels = word.bytes().filter(|byte| b"aeiouy".contains(&byte.to_ascii_lowercase())).count();
        let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_word = ((3..=20).contains(&word.len()) && vowels * 6 >= word.len() && !is_hex)
            || SHORT_WORDS.contains(&word);
        all += word.len();
        in_words += if is_word { word.len() } else { 0 };
        numbers += usize::from(word.as_bytes()[0].is_ascii_digit());
    }
    let has_letters = value.bytes().any(|byte| byte.is_ascii_alphabetic());
    let has_short_words = words(value).count() * 3 > all && !value.contains(['_', '.']);
    all >= 10 && has_letters && (in_words * 5 < all * 3 || numbers >= 3 || has_short_words)
}

/// Whether a word can begin at `at`. An escape such as `\n`, `%3D` or a colour code before it is no part of it.
pub fn is_word_start(text: &str, at: usize) -> bool {
    const LONGEST_CODE: usize = 40;
    match text.as_bytes()[..at] {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'2' | b'3', _] => true,
        [ref code @ .., b'm'] => {
            code.iter().rev().take(LONGEST_CODE).find(|byte| !byte.is_ascii_digit() && **byte != b';')
                == Some(&b'[')
        }
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// What stands for a value in a template, a script or a manual.
pub fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix(['$', '%']).is_some_and(|name| {
        let length = run_length(name, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let digits = name[..length].bytes().filter(u8::is_ascii_digit).count();
        let is_whole =
            matches!(&name[length..], "" | "%") || name[length..].starts_with(['[', '-', '.', '/', ':']);
        // Scripts have variables in camel case too, so it takes a digit as well to make a password of one.
        let is_mixed = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit]
            .iter()
            .all(|class| name.as_bytes()[..length].iter().any(class));
        name.strip_prefix('(').is_some_and(|command| command.starts_with(char::is_alphabetic))
            || (is_whole && digits <= 1 && !is_mixed)
    });
    let is_bracketed = [('<', '>'), ('{', '}'), ('[', ']'), ('(', ')')]
        .iter()
        .any(|(open, close)| value.starts_with(*open) && value.ends_with(*close));
    let has_field =
        value.split_once('{').and_then(|(_, rest)| rest.split_once('}')).is_some_and(|(field, _)| {
            field.bytes().all(|byte| byte.is_ascii_lowercase() || b"_.:?".contains(&byte))
        });
    is_variable
        || is_bracketed
        || has_field
        || ["${", "{{", "#{", "<%", "...", "…", "***", super::masks::OPENING]
            .iter()
            .any(|mark| value.contains(mark))
        || words(value)
            .next()
            .is_none_or(|first| is_one_of(first, &["your", "todo", "redacted", "placeholder"]))
        || words(value).last().is_some_and(|last| {
            last.len() > 2
                && last.trim_matches(['x', 'X']).is_empty()
                && !is_random(value.trim_end_matches(['x', 'X']))
        })
}
