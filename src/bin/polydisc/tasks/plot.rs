//! Pictures, as SVG.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use polydisc::plot::{self, Picture, SearchTree, Trace};
use polydisc::{BranchAndBound, Expression, Hull, LocalField, Optimiser, Polydisc, Polydiscs};

use crate::fields::Fields;
use crate::files::{Files, write_file};
use crate::json::Value;
use crate::optimisers::{Choice, Setting};
use crate::task::{Answer, Settings, Task, Timed, timed};
use crate::values::{Number, Region};
use crate::{Result, watch};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    /// The tree of discs, coloured by the objective
    Tree,
    /// The objective against the radius
    Path,
    /// An objective in two variables
    HeatMap,
    /// Best value and lower bound against evaluations
    Convergence,
    /// The convex hull of points and discs
    Hull,
    /// The tree of a Monte Carlo search, with its visit counts
    Search,
    /// That tree as it grows, to play in a browser
    Animation,
}

#[derive(Args)]
pub struct Plot {
    /// What to draw
    #[arg(ignore_case = true)]
    picture: Kind,
    /// An expression in absolute polynomials, such as '|T^2 - 1|', or the points and discs of a hull
    #[arg(required = true)]
    subject: Vec<String>,
    /// The SVG file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The title of the picture
    #[arg(long)]
    title: Option<String>,
    /// The polydisc to draw inside, such as '1 + O(2^3)' [default: Z_p^n]
    #[arg(long, value_name = "POLYDISC")]
    start: Option<Region>,
    /// The point or polydisc at which a path ends [default: a minimiser]
    #[arg(long, value_name = "POLYDISC")]
    end: Option<Region>,
    /// The optimisers whose convergence is drawn [default: branch-and-bound,doo,greedy,mcts]
    #[arg(long, alias = "optimizers", value_name = "NAMES", value_delimiter = ',')]
    optimisers: Option<Vec<String>>,
    /// A setting of the search, such as exploration=1; repeat for more
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = crate::optimisers::option)]
    options: Vec<Setting>,
}

impl Task for Plot {
    fn from_json(fields: &mut Fields) -> Result<Self> {
        let picture = Kind::from_str(&fields.required::<String>("picture")?, true)
            .map_err(|error| format!("in `picture`: {error}"))?;
        Ok(Self {
            picture,
            subject: match picture {
                Kind::Hull => {
                    fields.required::<Vec<Number>>("discs")?.into_iter().map(|disc| disc.0).collect()
                }
                _ => vec![fields.required("objective")?],
            },
            output: None,
            title: fields.optional("title")?,
            start: fields.optional("start")?,
            end: fields.optional("end")?,
            optimisers: fields.optional("optimisers")?,
            options: Choice::options_from_json(fields)?,
        })
    }

    fn files(&self) -> Files<'_> {
        Files::default().writing(&self.output)
    }

    fn solve<K: LocalField>(self, field: &K, settings: &Settings) -> Result<Timed<Box<dyn Answer>>> {
        let searches = matches!(self.picture, Kind::Convergence | Kind::Search | Kind::Animation);
        for (name, stray, owner) in [
            ("start", self.start.is_some() && self.picture == Kind::Hull, "a picture of an objective"),
            ("end", self.end.is_some() && self.picture != Kind::Path, "a path"),
            ("optimisers", self.optimisers.is_some() && self.picture != Kind::Convergence, "convergence"),
            ("options", !self.options.is_empty() && !searches, "a picture of a search"),
        ] {
            if stray {
                let picture = self.picture.to_possible_value().expect("every picture has a name");
                return Err(format!("`{name}` is only for {owner}, not for {}", picture.get_name()).into());
            }
        }
        let (picture, seconds) = timed(|| self.draw(field, settings))?;
        let svg = self.title.into_iter().fold(picture, Picture::title).to_string();
        let drawn = match self.output {
            Some(path) => write_file(&path, &svg).map(|()| Drawn::File(path))?,
            None => Drawn::Svg(svg),
        };
        Ok((Box::new(drawn), seconds))
    }
}

impl Plot {
    fn problem<K: LocalField>(&self, field: &K, settings: &Settings) -> Result<(Expression, Polydiscs<K>)> {
        let [objective] = &self.subject[..] else {
            return Err(format!("expected one objective, in quotes, but found {}", self.subject.len()).into());
        };
        let objective = settings.parser()?.over(field)?.expression(objective)?;
        let start = Region::start(self.start.as_ref(), field, objective.coordinates(field).len())?;
        Ok((objective, Polydiscs::inside(start).precision(settings.precision)))
    }

    fn draw<K: LocalField>(&self, field: &K, settings: &Settings) -> Result<Picture> {
        let problem = || self.problem(field, settings);
        let choice =
            |name: &str| Choice { optimiser: Some(name.trim().into()), options: self.options.clone() };
        Ok(match self.picture {
            Kind::Hull => {
                let discs = self.subject.iter().map(|disc| Polydisc::parse(field, disc));
                plot::hull(&Hull::new(&discs.collect::<polydisc::Result<Vec<_>>>()?)?)
            }
            Kind::Tree => {
                let (objective, space) = problem()?;
                plot::tree(&objective, &space)?
            }
            Kind::HeatMap => {
                let (objective, space) = problem()?;
                plot::heat_map(&objective, &space)?
            }
            Kind::Path => {
                let (objective, space) = problem()?;
                let end = match &self.end {
                    Some(region) => region.polydisc(field).map_err(|error| format!("in the end: {error}"))?,
                    None => {
                        let search = BranchAndBound::new().search(&space, &objective)?;
                        Polydisc::point(
                            field,
                            watch::run(search, settings, |search| search.run()).best.centre(),
                        )
                    }
                };
                plot::path(&objective, &space, &end)?
            }
            Kind::Convergence => {
                let (objective, space) = problem()?;
                let usual = ["branch-and-bound", "doo", "greedy", "mcts"].map(String::from);
                let mut traces = Vec::new();
                for name in self.optimisers.as_deref().unwrap_or(&usual) {
                    let search = choice(name).build()?.search(&space, &objective)?;
                    traces.push(watch::run(search, settings, |search| Trace::record(name, search))?);
                }
                plot::convergence(&traces).title(format!("Minimising {objective} over {field}"))
            }
            Kind::Search | Kind::Animation => {
                let (objective, space) = problem()?;
                let search = choice("mcts").configure(crate::optimisers::mcts)?.search(&space, &objective)?;
                let tree = watch::run(search, settings, SearchTree::record)?;
                let picture = if self.picture == Kind::Search { tree.picture() } else { tree.animation() };
                picture.title(format!("Monte Carlo search for {objective} over {field}"))
            }
        })
    }
}

enum Drawn {
    Svg(String),
    File(PathBuf),
}

impl Answer for Drawn {
    fn json(&self) -> Vec<(&'static str, Value)> {
        match self {
            Self::Svg(svg) => vec![("svg", svg.as_str().into())],
            Self::File(path) => vec![("file", path.display().to_string().into())],
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Svg(svg) => svg.clone(),
            Self::File(path) => format!("wrote {}", path.display()),
        }
    }
}
