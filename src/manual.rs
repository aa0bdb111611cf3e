//! The pages of the manual, so that `cargo test` runs their snippets.

macro_rules! pages {
    ($($name:ident: $path:literal,)+) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )+};
}

pages! {
    readme: "README.md",
    curves: "docs/curves.md",
    fitting: "docs/fitting.md",
    geometry: "docs/geometry.md",
    guide: "docs/guide.md",
    hierarchies: "docs/hierarchies.md",
    laws: "docs/laws.md",
    notation: "docs/notation.md",
    fields: "docs/fields.md",
    numbers: "docs/numbers.md",
    optimisers: "docs/optimisers.md",
    pictures: "docs/pictures.md",
    polydiscs: "docs/polydiscs.md",
    real_targets: "docs/real-targets.md",
    roots: "docs/roots.md",
    verdicts: "docs/verdicts.md",
}
