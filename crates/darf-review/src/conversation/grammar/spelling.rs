//! The one spelling in which words are compared, and its hash. The build script uses it too.

/// `word` in lower case, without apostrophes, and with umlauts written out. "We'll" and "we're"
/// are other words without theirs, so they get an underscore.
pub fn fold(word: &str) -> String {
    if word.bytes().all(|byte| byte.is_ascii() && byte != b'\'') {
        return word.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(word.len());
    for letter in word.chars().flat_map(char::to_lowercase) {
        match letter {
            '\'' | '’' | '´' if (folded == "we" || folded.ends_with(" we")) => {
                folded.push('_');
            }
            '\'' | '’' | '´' => {}
            'ä' => folded.push_str("ae"),
            'ö' => folded.push_str("oe"),
            'ü' => folded.push_str("ue"),
            'ß' => folded.push_str("ss"),
            _ => folded.push(letter),
        }
    }
    folded
}

/// Where the search for a folded word starts in the table, before that is cut to its size (FNV-1a).
pub fn hash(word: &[u8]) -> usize {
    let mix = |hash: u32, byte: &u8| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193);
    (word.iter().fold(0x811c_9dc5, mix) >> 8) as usize
}
