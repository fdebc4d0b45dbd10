//! Reads the rest of a location that lists several places, such as `db.py:15, 38` or `Sections 3 and 4.2`.

use super::place::Place;

const JOINS: [&str; 13] =
    [" and ", " & ", " / ", " vs ", " vs. ", ",", ";", "，", "；", "、", "和", "与", "及"];
/// In `第 3、4 节`, the word for both comes last.
const LAST_WORDS: [&str; 5] = ["行", "节", "章", "段", "步"];
const MOST: usize = 7;

/// `first` is what the whole of `location` was read as.
pub fn after(first: &Place, location: &str, detail: &str) -> Vec<Place> {
    let listed = JOINS.iter().fold(location.to_owned(), |listed, join| listed.replace(join, "\n"));
    let items = Vec::from_iter(listed.lines());
    let mut places: Vec<Place> = Vec::new();
    for (before, item) in items.iter().zip(items.iter().skip(1)) {
        let (own, last) = (Place::read(item, detail), places.last().unwrap_or(first));
        let place = match own.file {
            // The first file, where only now it is named, is that of the first place.
            Some(_) if own.file == first.file && Place::read(before, "").file.is_none() => None,
            Some(_) => Some(own),
            None => numbered_like(last, before, item),
        };
        places.extend(place);
    }
    places.truncate(MOST);
    places
}

/// Another line or section after `last`. In `Section 3, paragraph 2`, the new word shows that the 2 is neither.
fn numbered_like(last: &Place, before: &str, item: &str) -> Option<Place> {
    let word = String::from_iter(item.chars().filter(|letter| letter.is_alphabetic())).to_lowercase();
    let is_same_sort = before.to_lowercase().contains(&word) || LAST_WORDS.contains(&word.as_str());
    let number = item.trim_matches(|letter: char| !letter.is_ascii_digit());
    let is_plain = number.chars().all(|letter| letter.is_ascii_digit() || ".-–~L".contains(letter));
    if !is_same_sort || !is_plain || !before.contains(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    let is_section = last.parts.iter().any(|part| part.starts_with('§'));
    let own = Place::read(&format!("{} {number}", if is_section { "§" } else { "line" }), "");
    (own != Place::default()).then(|| Place { file: last.file.clone(), units: last.units.clone(), ..own })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn others(location: &str) -> String {
        let show = |place: Place| {
            let lines = place.lines.map(|(from, to)| format!("{from}-{to}"));
            Vec::from_iter(place.file.into_iter().chain(lines).chain(place.parts)).join(" ")
        };
        Vec::from_iter(after(&Place::read(location, ""), location, "").into_iter().map(show)).join(", ")
    }

    #[test]
    fn each_listed_place_is_read() {
        for (location, expected) in [
            ("ship.yml:28, 46-48, 57", "ship.yml 46-48, ship.yml 57-57"),
            ("Cart.cs:18 and :25", "cart.cs 25-25"),
            ("a.py:15 与 b.py:21, 30", "b.py 21-21, b.py 30-30"),
            ("a.py:15; a.py:90", "a.py 90-90"),
            ("L20、L45", "45-45"),
            ("cart.ts 第 41、47 行", "cart.ts 47-47"),
            ("Sections 3 and 4.2", "§4.2"),
            ("Section 2 vs Section 4", "§4"),
            ("第 3、4 节", "§4"),
        ] {
            assert_eq!(others(location), expected, "{location}");
        }
    }

    #[test]
    fn a_closer_account_of_one_place_is_no_other_place() {
        for location in [
            "db.py, lines 40-45",
            "load(), db.py:40",
            "db.py:42, column 7",
            "Section 3, paragraph 2",
            "第 3 章、第 2 节",
            "Day 1, 10:00, Main Hall",
            "Note 9, Property and equipment",
            "@@ -112,6 +112,4 @@ Refund.cs",
            "line 3,",
        ] {
            assert_eq!(others(location), "", "{location}");
        }
    }
}
