//! Which decimal mark each column has.

use super::Column;
use super::number::{Decimals, Mark, is_ambiguous};

/// The mark is sought in this many cells of each column, and in the rest only if it is then in doubt.
const SAMPLE: usize = 1000;

/// A column has the mark that its own cells show, or else the one that the other columns agree on.
pub fn settle(columns: &mut [Column], separator: u8) {
    let mut marked: Vec<_> = columns.iter_mut().filter(|column| column.has_marks()).collect();
    let are_numeric: Vec<_> = marked.iter().map(|column| column.is_numeric(SAMPLE)).collect();
    for cells in [SAMPLE, usize::MAX] {
        let shown = |(column, &is_numeric): (&&mut Column, &bool)| {
            column.cells().take(if is_numeric { cells } else { 0 }).find_map(Mark::shown_by)
        };
        let shown: Vec<_> = marked.iter().zip(&are_numeric).map(shown).collect();
        let overall = [Mark::Point, Mark::Comma].map(|mark| shown.contains(&Some(mark)));
        let mut is_settled = true;
        for ((column, own), &is_numeric) in marked.iter_mut().zip(shown).zip(&are_numeric) {
            column.mark = match (own, overall) {
                (Some(mark), _) => Decimals::Shown(mark),
                (_, [true, false]) => Decimals::Shown(Mark::Point),
                (_, [false, true]) => Decimals::Shown(Mark::Comma),
                (_, [false, false]) if !may_group_with_points(column, separator) => Decimals::Presumed,
                _ => Decimals::InDoubt,
            };
            is_settled &= match column.mark {
                Decimals::Shown(_) => true,
                Decimals::Presumed => !is_numeric || !column.cells().any(|cell| cell.contains(',')),
                Decimals::InDoubt => !is_numeric,
            };
        }
        if is_settled {
            return;
        }
    }
}

/// Semicolons are the separator where the decimal mark is a comma, and commas where it is a point. With any other,
/// it is `998` beside `1.007` that raises the doubt.
fn may_group_with_points(column: &Column, separator: u8) -> bool {
    let is_whole = |cell: &str| cell.parse::<i64>().is_ok_and(|n| (10..1000).contains(&n.unsigned_abs()));
    match separator {
        b';' => true,
        b',' => false,
        _ => column.cells().any(is_whole) && column.cells().any(is_ambiguous),
    }
}
