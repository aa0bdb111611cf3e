//! The pages of the manual, so that `cargo test` runs their Rust. `tests/manual.rs` runs the rest.

macro_rules! pages {
    ($($name:ident: $path:literal,)+) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )+};
}

pages! {
    readme: "README.md",
    architecture: "docs/architecture.md",
    batch: "docs/batch.md",
    command: "docs/command.md",
    curves: "docs/curves.md",
    discovery: "docs/discovery.md",
    fields: "docs/fields.md",
    figures: "docs/figures.md",
    fitting: "docs/fitting.md",
    geometry: "docs/geometry.md",
    guide: "docs/guide.md",
    hierarchies: "docs/hierarchies.md",
    julia: "docs/julia.md",
    laws: "docs/laws.md",
    limits: "docs/limits.md",
    notation: "docs/notation.md",
    numbers: "docs/numbers.md",
    optimisers: "docs/optimisers.md",
    pictures: "docs/pictures.md",
    polydiscs: "docs/polydiscs.md",
    real_targets: "docs/real-targets.md",
    roots: "docs/roots.md",
    serde: "docs/serde.md",
    tables: "docs/tables.md",
    time_limits: "docs/time-limits.md",
    verdicts: "docs/verdicts.md",
}
