//! `polydisc run`: one JSON problem a line in, one JSON answer a line out.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::value::RawValue;

use crate::error::Result;
use crate::fields::Fields;
use crate::files::{Files, STANDARD_INPUT};
use crate::json::{Value, json};
use crate::output::print;
use crate::{tasks, watch};

const LONGEST_LINE: usize = 1 << 27;
/// The fields that name a file to read. No problem has the others without `data`.
const INPUT_FIELDS: [&str; 3] = ["data", "test", "tree"];

pub fn run(file: Option<&Path>) -> Result<ExitCode> {
    let file = file.filter(|path| *path != Path::new("-"));
    Files::default().reading([file.unwrap_or(Path::new(STANDARD_INPUT))]).claim()?;
    let mut input: Box<dyn BufRead> = match file {
        Some(path) => {
            let file =
                File::open(path).map_err(|error| format!("cannot open {}: {error}", path.display()))?;
            claim_inputs(&file)?;
            Box::new(BufReader::new(file))
        }
        None => {
            #[cfg(unix)]
            claim_inputs(&std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?.into())?;
            Box::new(io::stdin().lock())
        }
    };
    let mut status = ExitCode::SUCCESS;
    for number in (1u64..).take_while(|_| !watch::interrupted()) {
        let Some(line) = next_line(&mut input)? else { break };
        let mut id = json! {};
        let answer = answer_line(&line, &mut id).unwrap_or_else(|error| {
            status = ExitCode::FAILURE;
            Some(json! {"error": error.to_string(), "line": number})
        });
        if let Some(answer) = answer {
            print(&id.and(answer))?;
        }
        skip_rest(&line, &mut input)?;
    }
    Ok(status)
}

/// The next line, or enough of it to show that it is too long.
fn next_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let length = input.take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line)?;
    Ok((length > 0).then_some(line))
}

fn skip_rest(line: &[u8], input: &mut impl BufRead) -> io::Result<()> {
    if line.len() > LONGEST_LINE && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(())
}

/// Reads ahead, so that no line writes over what a later one reads. A pipe cannot be read twice.
fn claim_inputs(mut file: &File) -> Result<()> {
    if !file.metadata()?.is_file() {
        return Ok(());
    }
    let (start, mut input) = (file.stream_position()?, BufReader::new(file));
    while let Some(line) = next_line(&mut input)? {
        // Most long lines name no file, and are not worth parsing. A bad line gets its error when its turn comes.
        let text = str::from_utf8(&line).ok().filter(|text| text.contains(r#""data""#));
        if let Some(mut fields) = text.and_then(|text| Fields::new(text.trim_start_matches('\u{feff}')).ok())
        {
            let inputs = INPUT_FIELDS.map(|name| fields.optional::<PathBuf>(name).ok().flatten());
            Files::default().reading(inputs.iter().flatten()).claim()?;
        }
        skip_rest(&line, &mut input)?;
    }
    file.seek(SeekFrom::Start(start))?;
    Ok(())
}

/// The answer, unless the line is blank. `named` gets its `id`, even if the problem is refused.
fn answer_line(line: &[u8], named: &mut Value) -> Result<Option<Value>> {
    if line.len() > LONGEST_LINE {
        return Err(format!("the line is past the limit of {LONGEST_LINE} bytes").into());
    }
    let text = str::from_utf8(line).map_err(|error| format!("the line is not UTF-8: {error}"))?;
    let text = text.trim_start_matches('\u{feff}').trim_end();
    if text.is_empty() {
        return Ok(None);
    }
    let mut fields = Fields::new(text)?;
    if let Some(id) = fields.written("id") {
        // A carriage return can only be spacing here, and some readers would end the line at it.
        *named = json! {"id": Value::Raw(RawValue::from_string(id.get().replace('\r', " "))?)};
    }
    tasks::answer(fields).map(Some)
}
