//! Compares and joins the sources that the response and the page cite.

use url::Url;

use crate::model::Source;

/// Sites add tracking parameters and text fragments to the links that they draw.
fn page_of(address: &str) -> Option<Url> {
    let mut url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let kept = url.query().unwrap_or_default().split('&').filter(|pair| !pair.starts_with("utm_"));
    let query = kept.collect::<Vec<_>>().join("&");
    url.set_query(Some(&query));
    url.set_fragment(None);
    Some(url)
}

pub fn is_cited(address: &str, sources: &[Source]) -> bool {
    !sources.is_empty()
        && page_of(address)
            .is_some_and(|page| sources.iter().any(|source| page_of(&source.url).as_ref() == Some(&page)))
}

/// Each web page once, in the order of `first` and then of `second`.
pub fn joined(first: &[Source], second: &[Source]) -> Vec<Source> {
    let mut seen = std::collections::HashSet::new();
    let is_new = |source: &&Source| page_of(&source.url).is_some_and(|page| seen.insert(page));
    first.iter().chain(second).filter(is_new).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_listed_once_and_only_if_it_is_on_the_web() {
        let source = |url: &str| Source { title: String::new(), url: url.into() };
        let streamed = ["https://a.test/x?id=1", "javascript:go()"].map(source);
        let drawn = ["https://a.test/x?id=1&utm_source=chat#:~:text=a", "https://a.test/x?id=2"].map(source);
        assert_eq!(joined(&streamed, &drawn), [streamed[0].clone(), drawn[1].clone()]);
    }
}
