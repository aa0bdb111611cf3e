//! An objective in two variables, as a grid of colours.

use super::chart::{Axis, Frame, Picture, Scale, Symbol, brief, least_place, typeset};
use crate::error::{Error, Result};
use crate::extension::precompiled;
use crate::field::LocalField;
use crate::objective::{Expression, Value};
use crate::space::{Polydisc, PolydiscSpace, Polydiscs};

const MOST_CELLS: u64 = 81;
const MOST_TICKS: usize = 9;
const MOST_RINGS: usize = 9;

/// The discs along one side.
struct Side<K: LocalField> {
    cells: Vec<Polydisc<K>>,
    /// The cells from one tick to the next.
    stride: usize,
    /// Only the first residues fit.
    cropped: bool,
}

impl<K: LocalField> Side<K> {
    fn new(space: &Polydiscs<K>, coordinate: usize) -> Self {
        let (mut cells, mut ticks) = (vec![space.start()], 1);
        loop {
            let count = space.child_count(&cells[0], coordinate);
            let cropped = cells.len() == 1 && count > MOST_CELLS;
            if count == 0 || !cropped && count.saturating_mul(cells.len() as u64) > MOST_CELLS {
                return Self { stride: cells.len() / ticks, cells, cropped };
            }
            let children = |cell| (0..count.min(MOST_CELLS)).map(move |k| space.child(cell, coordinate, k));
            cells = cells.iter().flat_map(children).collect();
            if cropped {
                return Self { cells, stride: 1, cropped };
            }
            if ticks == 1 || cells.len() <= MOST_TICKS {
                ticks = cells.len();
            }
        }
    }

    fn axis(&self, name: &str, coordinate: usize) -> Axis {
        let stride = self.stride * (self.cells.len() / self.stride).div_ceil(MOST_TICKS + 4);
        let centre = |at: usize| typeset(self.cells[at].discs()[coordinate].centre());
        let tick = |at: usize| ((at as f64 + 0.5) / self.cells.len() as f64, centre(at));
        let digits = self.cells[0].discs()[coordinate].digits();
        Axis {
            label: typeset(format!("{name} + O({}^({digits}))", self.cells[0].field().base_symbol())),
            ticks: (0..self.cells.len()).step_by(stride).map(tick).collect(),
        }
    }
}

/// An objective in two variables, on a grid of equal polydiscs as fine as is legible.
///
/// Each axis is ordered by the lowest digit first, so that every disc is an interval.
///
/// ```
/// use polydisc::{Polydiscs, Qp, plot};
///
/// let picture = plot::heat_map(&"|y - x^2|".parse()?, &Polydiscs::unit(&Qp::new(3)?, 2).precision(2))?;
/// assert!(picture.to_string().contains("on 9 of 81 cells"));
/// # Ok::<(), polydisc::Error>(())
/// ```
///
/// # Errors
/// If there are not two variables, or the objective has no value on a cell.
pub fn heat_map<K: LocalField>(objective: &Expression, space: &Polydiscs<K>) -> Result<Picture> {
    precompiled!(draw, fn(&Expression, &Polydiscs<K>) -> Result<Picture>)(objective, space)
}

fn draw<K: LocalField>(objective: &Expression, space: &Polydiscs<K>) -> Result<Picture> {
    space.validate()?;
    let (names, field) = (objective.coordinates(space.start.field()), space.start.field());
    let [x_name, y_name] = &names[..] else {
        return Err(Error::Dimension { what: "variables in a heat map", expected: 2, found: names.len() });
    };
    space.start.check_in(field, 2)?;
    let (x, y) = (Side::new(space, 0), Side::new(space, 1));
    let width = x.cells.len();
    let cell = |at: usize| x.cells[at % width].with_disc(1, y.cells[at / width].discs()[1].clone());
    let values = objective.values(field, &(0..width * y.cells.len()).map(cell).collect::<Vec<_>>())?;
    let title = typeset(format!("{objective} over {field}"));
    let picture = draw_cells(title, &x.axis(x_name, 0), &y.axis(y_name, 1), &values, width);
    let is_cropped = x.cropped || y.cropped;
    Ok(if is_cropped { picture.note(format!("Pruned to the first {MOST_CELLS} residues.")) } else { picture })
}

/// The values go row by row, from the bottom left.
fn draw_cells(title: String, x: &Axis, y: &Axis, values: &[Value], width: usize) -> Picture {
    let scale = Scale::fitting(values.iter().map(Value::estimate));
    let least = &values[least_place(values)];
    let minimisers: Vec<_> = (0..values.len()).filter(|&at| values[at] == *least).collect();

    let mut picture = Picture::new(title);
    picture.colour_bar(&scale, "value");
    let mut frame = Frame::new(&mut picture, x, y);
    let point = |column: f64, row: f64| (column / width as f64, row / (values.len() / width) as f64);
    for (row, values) in values.chunks(width).enumerate() {
        let colours: Vec<_> = values.iter().map(|value| scale.colour(value.estimate())).collect();
        let (row, mut column) = (row as f64, 0.0);
        for run in colours.chunk_by(PartialEq::eq) {
            frame.bar(point(column, row), point(column + run.len() as f64, row + 1.0), &run[0]);
            column += run.len() as f64;
        }
    }
    if minimisers.len() <= MOST_RINGS {
        minimisers
            .iter()
            .for_each(|at| frame.ring(point((at % width) as f64 + 0.5, (at / width) as f64 + 0.5)));
        picture.key(Symbol::Ring, "least value drawn");
    }
    let (least, count) = (brief(least), minimisers.len());
    picture
        .note("Each axis is ordered by the lowest digit first, so that every disc is an interval.")
        .note(format!("The least value drawn is {least}, on {count} of {} cells.", values.len()))
}
