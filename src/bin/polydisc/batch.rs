//! `polydisc run`: one JSON problem a line in, one JSON answer a line out.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::ExitCode;

use serde_json::{Map, Value};

use crate::fields::Fields;
use crate::{Result, print, tasks, watch};

const LONGEST_LINE: usize = 1 << 27;

pub fn run(file: Option<&Path>) -> Result<ExitCode> {
    let mut input: Box<dyn BufRead> = match file.filter(|path| *path != Path::new("-")) {
        Some(path) => {
            let file =
                File::open(path).map_err(|error| format!("cannot open {}: {error}", path.display()))?;
            Box::new(BufReader::new(file))
        }
        None => Box::new(io::stdin().lock()),
    };
    let mut status = ExitCode::SUCCESS;
    for number in (1u64..).take_while(|_| !watch::interrupted()) {
        let mut line = Vec::new();
        if input.by_ref().take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let mut answer = Map::new();
        if let Err(error) = answer_line(&line, &mut answer) {
            answer.extend([("error".into(), error.to_string().into()), ("line".into(), number.into())]);
            status = ExitCode::FAILURE;
        }
        if !answer.is_empty() {
            print(Value::Object(answer))?;
        }
        if line.len() > LONGEST_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
    }
    Ok(status)
}

/// Fills in the answer, whose `id` stays if the problem is refused. A blank line gets none.
fn answer_line(line: &[u8], answer: &mut Map<String, Value>) -> Result<()> {
    if line.len() > LONGEST_LINE {
        return Err(format!("the line is past the limit of {LONGEST_LINE} bytes").into());
    }
    let text = str::from_utf8(line).map_err(|error| format!("the line is not UTF-8: {error}"))?;
    let text = text.trim_start_matches('\u{feff}').trim_end();
    if text.is_empty() {
        return Ok(());
    }
    let problem: Value =
        serde_json::from_str(text).map_err(|error| format!("the line is not JSON: {error}"))?;
    answer.extend(problem.get("id").map(|id| ("id".into(), id.clone())));
    let mut fields = Fields::new(problem)?;
    fields.optional::<Value>("id")?;
    answer.extend(tasks::answer(fields)?);
    Ok(())
}
