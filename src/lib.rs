//! What the mains share: how a tool reports, prints and exits.

mod command_line;
mod link;
#[cfg(unix)]
mod quotas;

pub use command_line::parse;
use kiln_diag::{Diagnostic, Severity, Sources};
pub use link::{check_link_outputs, deliver};
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

/// What a tool's main returns: its exit status, or the error to report.
pub type Outcome = Result<ExitCode, Box<dyn std::error::Error>>;

/// Runs a tool. An error is printed under the tool's name and gives exit status 1.
pub fn run(tool: &str, main: impl FnOnce() -> Outcome) -> ExitCode {
    #[cfg(unix)]
    quotas::respect();
    // Once glibc has freed a block this large, it reuses smaller ones and stops handing them back to the
    // kernel, which would have to clear their pages again.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
    main().unwrap_or_else(|error| {
        let diagnostic = Diagnostic::new(Severity::Error, error.to_string());
        print_error(&format!(
            "{tool}: {}",
            kiln_diag::render(&diagnostic, &Sources::default(), colour())
        ));
        ExitCode::FAILURE
    })
}

/// Prints diagnostics on standard error.
pub fn report(diagnostics: &[Diagnostic], sources: &Sources) {
    for diagnostic in diagnostics {
        print_error(&kiln_diag::render(diagnostic, sources, colour()));
    }
}

/// Writes to standard output. A reader that has seen enough and left is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(|cause| {
            io::Error::other(format!("cannot write to standard output: {}", cause.kind()))
        }),
    }
}

/// Writes an output, which `-` sends to standard output.
pub fn write(
    path: &Path,
    bytes: &[u8],
    inputs: &[impl AsRef<Path>],
) -> Result<(), Box<dyn std::error::Error>> {
    match path == "-" {
        true => Ok(print(bytes)?),
        false => Ok(kiln_image::write_atomically(path, bytes, inputs)?),
    }
}

/// Writes to standard error, and unlike `eprint!` survives a closed stream.
pub fn print_error(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Whether standard error takes colour.
pub fn colour() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
