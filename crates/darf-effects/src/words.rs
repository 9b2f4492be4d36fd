//! Word lists. Each is one string with spaces between its entries, which costs nothing at start-up.

/// The shortest list, and the longest word, for which `str::contains` is vectorised.
const SEARCHED_LIST: usize = 48;
const SEARCHED_WORD: usize = 32;

/// Whether `word` is an entry of `list`.
pub fn listed(list: &str, word: &str) -> bool {
    // Most words are not there at all, which a search shows sooner than splitting does.
    let is_searched = list.len() >= SEARCHED_LIST && word.len() <= SEARCHED_WORD;
    (!is_searched || list.contains(word)) && list.split_ascii_whitespace().any(|item| item == word)
}

/// The same as `list.split(' ')`, which is several times slower.
pub fn entries(list: &str) -> impl Iterator<Item = &str> {
    let ends = positions(b' ', list.as_bytes()).chain([list.len()]);
    ends.scan(0, |start, end| list.get(std::mem::replace(start, end + 1)..end))
}

/// Where `byte` is in `text`. What every call runs uses this and not `memchr`'s vector code, which
/// first asks the processor for its features: in a virtual machine that is 4% of a hook's time.
pub fn positions(byte: u8, text: &[u8]) -> impl Iterator<Item = usize> {
    let (searcher, mut start) = (memchr::arch::all::memchr::One::new(byte), 0);
    std::iter::from_fn(move || {
        start += searcher.find(text.get(start..)?)? + 1;
        Some(start - 1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_whole_entries_in_short_and_long_lists() {
        let long = format!("ls lsof {} rm", "x".repeat(60));
        for list in ["ls lsof rm", &long] {
            assert_eq!(
                ["ls", "rm", "sof", "", "ls lsof"].map(|word| listed(list, word)),
                [true, true, false, false, false]
            );
        }
        assert!(listed(&long, &"x".repeat(60)));
    }

    #[test]
    fn splits_at_spaces_alone() {
        for list in ["", "a", "a \nb  é ", " a"] {
            assert!(entries(list).eq(list.split(' ')), "{list:?}");
        }
    }
}
