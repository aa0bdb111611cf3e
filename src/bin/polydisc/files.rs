//! Writing files, so that none of a run's inputs or outputs is lost to another.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard};

use tempfile::NamedTempFile;

use crate::error::Result;

pub const STANDARD_INPUT: &str = "/dev/stdin";
const STANDARD_OUTPUT: &str = "/dev/stdout";
const STANDARD_ERROR: &str = "/dev/stderr";
/// The endings of pictures that are not SVG. No output is one, and a viewer goes by the name.
const OTHER_PICTURES: [&str; 16] = [
    "apng", "avif", "bmp", "emf", "eps", "gif", "heic", "jpeg", "jpg", "pdf", "png", "ps", "svgz", "tif",
    "tiff", "webp",
];

/// The files that a task reads and writes.
#[derive(Default)]
pub struct Files<'a> {
    inputs: Vec<&'a Path>,
    outputs: Vec<&'a Path>,
}

impl<'a> Files<'a> {
    pub fn reading<P: AsRef<Path> + ?Sized + 'a>(mut self, paths: impl IntoIterator<Item = &'a P>) -> Self {
        self.inputs.extend(paths.into_iter().map(P::as_ref));
        self
    }

    pub fn writing(mut self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        self.outputs.extend(paths.into_iter().map(PathBuf::as_path));
        self
    }

    /// Keeps the inputs safe for the rest of the run, and refuses, before any work, an output that cannot be written.
    pub fn claim(self) -> Result<()> {
        inputs().extend(self.inputs.iter().filter_map(|&input| Some((Identity::of(input)?, input.into()))));
        if let Some(input) = self.inputs.iter().find(|input| is_same(input, STANDARD_OUTPUT)) {
            return Err(
                format!("{} is an input, so the answer cannot be written to it", input.display()).into()
            );
        }
        for (i, output) in self.outputs.iter().enumerate() {
            let (name, is_stream) = (output.display(), is_stream(output));
            if is_input(output) || is_same(output, STANDARD_INPUT) {
                return Err(format!("{name} is an input, so it cannot be written over").into());
            }
            let ending = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            if OTHER_PICTURES.contains(&&*ending) {
                return Err(format!(
                    "cannot write {name} as {}: pictures are only SVG, and models are JSON; name a picture {}",
                    ending.to_uppercase(),
                    output.with_extension("svg").display()
                )
                .into());
            }
            let clashes = |other: &&Path| is_same(output, other) && !(is_stream && self::is_stream(other));
            if self.outputs[..i].iter().any(clashes) {
                return Err(format!("{name} is given for two outputs").into());
            }
            if is_stream {
                continue;
            }
            for (stream, what) in [(STANDARD_OUTPUT, "standard output"), (STANDARD_ERROR, "standard error")] {
                if is_same(output, stream) {
                    return Err(format!("{name} takes the {what}, so it cannot be written over").into());
                }
            }
            draft(&destination(output)).map_err(|error| cannot_write(output, error))?;
        }
        Ok(())
    }
}

/// Writes a file whole or not at all, so that a failure leaves any earlier one as it was.
pub fn write_file(path: &Path, contents: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        if is_stream(path) {
            // Opening a standard stream again would give a second position in its file.
            let mut stream: Box<dyn Write> = match path {
                _ if is_same(path, STANDARD_OUTPUT) => Box::new(io::stdout()),
                _ if is_same(path, STANDARD_ERROR) => Box::new(io::stderr()),
                _ => Box::new(File::options().append(true).open(path)?),
            };
            return stream.write_all(contents.as_bytes()).and_then(|()| stream.flush());
        }
        let destination = destination(path);
        let mut file = draft(&destination)?;
        file.write_all(contents.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(destination)?;
        Ok(())
    };
    write().map_err(|error| cannot_write(path, error).into())
}

fn cannot_write(path: &Path, error: io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}

/// Whether a path is a device, a pipe or a file that the caller has opened. Those are added to, not replaced.
fn is_stream(path: &Path) -> bool {
    let is_open = |link: PathBuf| {
        let folder = link.parent().and_then(|folder| folder.canonicalize().ok());
        folder.is_some_and(|folder| Path::new("/dev/fd").canonicalize().is_ok_and(|open| open == folder))
    };
    links(path).any(is_open) || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// A path and those that it leads to, as far as the system would follow them.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(std::path::absolute(path).ok(), next).take(64)
}

/// The end of a path's links, which need not exist. Writing there keeps them links.
fn destination(path: &Path) -> PathBuf {
    links(path).last().unwrap_or_else(|| path.into())
}

/// An empty file that can be renamed to `destination`.
fn draft(destination: &Path) -> io::Result<NamedTempFile> {
    // Renaming asks only the folder for permission, so the file is asked here.
    let permissions = match File::options().write(true).open(destination) {
        Ok(existing) => Some(existing.metadata()?.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("the file is read-only"));
    }
    // A file made in the ordinary way gets ordinary permissions, not the private ones of a temporary file.
    let folder = destination.parent().unwrap_or(destination);
    let file = tempfile::Builder::new().make_in(folder, |at| File::create_new(at))?;
    permissions.into_iter().try_for_each(|permissions| file.as_file().set_permissions(permissions))?;
    Ok(file)
}

/// What all the names of one file have in common.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    #[cfg(unix)]
    Inode(u64, u64),
    Place(PathBuf),
}

impl Identity {
    /// `None` for a device or a pipe, which holds nothing to lose.
    fn of(path: &Path) -> Option<Self> {
        match path.metadata() {
            Ok(file) if !file.is_file() => None,
            #[cfg(unix)]
            Ok(file) => {
                use std::os::unix::fs::MetadataExt;
                Some(Self::Inode(file.dev(), file.ino()))
            }
            #[cfg(not(unix))]
            Ok(_) => path.canonicalize().ok().map(Self::Place),
            Err(_) => {
                let path = destination(path);
                Some(Self::Place(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
            }
        }
    }
}

fn is_same(a: &Path, b: impl AsRef<Path>) -> bool {
    Identity::of(a).is_some_and(|a| Some(a) == Identity::of(b.as_ref()))
}

/// The files that the run has read, over all the lines of a batch.
fn inputs() -> MutexGuard<'static, HashMap<Identity, PathBuf>> {
    static INPUTS: LazyLock<Mutex<HashMap<Identity, PathBuf>>> = LazyLock::new(Mutex::default);
    INPUTS.lock().expect("nothing panics with the lock")
}

fn is_input(path: &Path) -> bool {
    // The inode of a file that has since been deleted may now be another's.
    Identity::of(path).is_some_and(|file| inputs().get(&file).is_some_and(|known| is_same(path, known)))
}
