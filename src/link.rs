//! The end of a link, which is the same for `kiln-ld` and `kiln-cc`.

use std::error::Error;
use std::path::Path;

use kiln_diag::Sources;
use kiln_driver::Language;
use kiln_ld::{Arguments, Linked};

/// Prints what the linker has to say, and writes its files. An `output` of `-` is standard output.
pub fn deliver(
    linked: &Linked,
    arguments: &Arguments,
    output: &Path,
    inputs: &[&Path],
) -> Result<(), Box<dyn Error>> {
    crate::report(&linked.diagnostics, &Sources::default());
    if arguments.print_memory_usage {
        crate::print(kiln_ld::memory_usage(&linked.regions))?;
    }
    let output = if output == "-" { Path::new("/dev/stdout") } else { output };
    Ok(arguments.write_outputs(linked, output, inputs)?)
}

/// Refuses, before anything is written, outputs that would replace an input or each other. `other` is
/// one more output of the tool.
pub fn check_link_outputs(
    arguments: &Arguments,
    output: &Path,
    other: Option<&Path>,
    inputs: &[&Path],
) -> Result<(), Box<dyn Error>> {
    let Arguments { map, print_symbol_order, symbol_ordering_file, profile, .. } = arguments;
    let outputs = [Some(output), other, map.as_deref(), print_symbol_order.as_deref()];
    let outputs: Vec<&Path> = outputs.into_iter().flatten().filter(|&path| path != "-").collect();
    let named = [symbol_ordering_file, profile].into_iter().flat_map(Option::as_deref);
    kiln_image::check_outputs(&outputs, &inputs.iter().copied().chain(named).collect::<Vec<_>>())?;
    // As in `kiln-cc -o main.c other.c`, where a failed link would delete the source.
    if Language::of(output).is_some() {
        let name = output.display();
        return Err(
            format!("the image `{name}` is named like a source; was its name left out?").into()
        );
    }
    Ok(())
}
