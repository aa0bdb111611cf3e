//! `polydisc run`: one JSON problem a line in, one JSON answer a line out.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::ExitCode;

use serde_json::value::RawValue;

use crate::fields::Fields;
use crate::json::Value;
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
        let mut answer = Vec::new();
        if let Err(error) = answer_line(&line, &mut answer) {
            answer.extend([("error", error.to_string().into()), ("line", number.into())]);
            status = ExitCode::FAILURE;
        }
        if !answer.is_empty() {
            print(Value::from_iter(answer))?;
        }
        if line.len() > LONGEST_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
    }
    Ok(status)
}

/// Fills in the answer, whose `id` stays if the problem is refused. A blank line gets none.
fn answer_line(line: &[u8], answer: &mut Vec<(&'static str, Value)>) -> Result<()> {
    if line.len() > LONGEST_LINE {
        return Err(format!("the line is past the limit of {LONGEST_LINE} bytes").into());
    }
    let text = str::from_utf8(line).map_err(|error| format!("the line is not UTF-8: {error}"))?;
    let text = text.trim_start_matches('\u{feff}').trim_end();
    if text.is_empty() {
        return Ok(());
    }
    let mut fields = Fields::new(text)?;
    if let Some(id) = fields.written("id") {
        // A carriage return can only be spacing here, and some readers would end the line at it.
        answer.push(("id", Value::Raw(RawValue::from_string(id.get().replace('\r', " "))?)));
    }
    answer.extend(tasks::answer(fields)?);
    Ok(())
}
