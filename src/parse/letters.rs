//! Which characters make names, and which of them look alike.

pub const GREEK: [&str; 23] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu",
    "nu", "xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
];
const GREEK_LETTERS: &str = "αβγδεζηθικλμνξπρστυφχψω";
const LATIN: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/// Cyrillic and Greek letters, and the Latin ones that they pass for.
const LOOKALIKES: [&str; 2] = ["аеорсухАВЕКМНОРСТХΑΒΕΖΗΚΜΝΟΡΤΥΧο", "aeopcyxABEKMHOPCTXABEZHKMNOPTYXo"];

/// Unicode also counts as letters the raised ones, which are powers, some accents, and blanks.
pub fn is_letter(c: char) -> bool {
    let raised = matches!(c, 'ª' | 'º' | 'ʰ'..='˿' | 'ᴬ'..='ᵡ' | 'ᶛ'..='ᶿ' | 'ⁱ' | 'ⁿ');
    c.is_alphabetic() && !raised && !matches!(c, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}')
}

/// What a name looks like to a reader: `x1` for `x_1` or `𝑥1`, and `α` for `alpha`.
pub fn appearance(name: &str) -> String {
    let (stem, index) = name.split_at(name.find(|c: char| !c.is_alphabetic()).unwrap_or(name.len()));
    let greek = GREEK.iter().zip(GREEK_LETTERS.chars()).find(|pair| *pair.0 == stem);
    let stem = greek.map_or_else(|| stem.chars().map(plain).collect(), |pair| pair.1.to_string());
    stem + index.strip_prefix('_').unwrap_or(index)
}

fn plain(c: char) -> char {
    let after = |first: char| (u32::from(c) - u32::from(first)) as usize;
    match c {
        '𝐀'..='𝚣' => LATIN[after('𝐀') % LATIN.len()].into(),
        'Ａ'..='Ｚ' => LATIN[after('Ａ')].into(),
        'ａ'..='ｚ' => LATIN[26 + after('ａ')].into(),
        _ => {
            LOOKALIKES[0].chars().zip(LOOKALIKES[1].chars()).find(|pair| pair.0 == c).map_or(c, |pair| pair.1)
        }
    }
}
