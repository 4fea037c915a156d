//! The end of a link, which is the same for `kiln-ld` and `kiln-cc`.

use std::error::Error;
use std::path::Path;

use kiln_diag::Sources;
use kiln_driver::Language;
use kiln_ld::{Arguments, Linked};

/// Prints what the linker has to say, and writes the files that [`check_link_outputs`] has passed.
/// An `output` of `-` is standard output.
pub fn deliver(
    linked: &Linked,
    arguments: &Arguments,
    output: &Path,
) -> Result<(), Box<dyn Error>> {
    crate::report(&linked.diagnostics, &Sources::default());
    if arguments.print_memory_usage {
        crate::print(kiln_ld::memory_usage(&linked.regions))?;
    }
    let output = if output == "-" { Path::new("/dev/stdout") } else { output };
    Ok(arguments.write_outputs(linked, output)?)
}

/// Refuses, before anything is written, outputs that would replace an input or each other. `other` is
/// one more output of the tool.
pub fn check_link_outputs(
    arguments: &Arguments,
    output: &Path,
    other: Option<&Path>,
    inputs: &[&Path],
) -> kiln_image::Result<()> {
    let mut outputs = arguments.output_paths(output);
    outputs.extend(other.map(Path::to_owned));
    outputs.retain(|path| path != "-");
    let inputs: Vec<&Path> = inputs.iter().copied().chain(arguments.input_paths()).collect();
    kiln_image::check_outputs(&outputs, &inputs)?;
    // As in `kiln-cc -o main.c other.c`, where a failed link would delete the source.
    if Language::of(output).is_some() {
        let name = output.display();
        let message = format!("the image `{name}` is named like a source; was its name left out?");
        return Err(kiln_image::Error::new(message));
    }
    Ok(())
}
