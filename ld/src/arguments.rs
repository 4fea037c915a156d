//! The linker's options as a command line gives them, to `kiln-ld` or after `kiln-cc -Wl,`, and the files
//! that they name.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use kiln_image::rom::{self, Format, Lane};
use kiln_image::{Board, Error, Image, Profile, Result, remove_output, write_together};

use crate::{FunctionOrder, Guide, Linked, Options, START};

#[derive(Clone, Debug, Default, clap::Parser)]
#[group(id = "linker")]
pub struct Arguments {
    /// Write a map of the layout, even if the link fails
    #[arg(long = "Map", value_name = "FILE")]
    pub map: Option<PathBuf>,
    /// Print how full each memory is
    #[arg(long)]
    pub print_memory_usage: bool,
    /// Start at this symbol, without the start-up code
    #[arg(short, long, value_name = "SYMBOL")]
    pub entry: Option<String>,
    /// Link and keep this symbol although nothing refers to it
    #[arg(short, long, value_name = "SYMBOL")]
    pub undefined: Vec<String>,
    /// Keep every call and access in its long form
    #[arg(long, overrides_with = "relax")]
    pub no_relax: bool,
    #[arg(long, hide = true)]
    pub relax: bool,
    /// Keep the functions and data that nothing uses
    #[arg(long, overrides_with = "gc_sections")]
    pub no_gc_sections: bool,
    #[arg(long, hide = true)]
    pub gc_sections: bool,

    /// How to order the functions
    #[arg(long, value_name = "ORDER", value_enum, default_value_t, help_heading = "Order")]
    pub function_order: FunctionOrder,
    /// Put the symbols that this file lists, one a line, first and in that order
    #[arg(long, value_name = "FILE", help_heading = "Order")]
    pub symbol_ordering_file: Option<PathBuf>,
    /// Place code and data by a profile from `kiln-sim --profile`
    #[arg(long, value_name = "FILE", help_heading = "Order")]
    pub profile: Option<PathBuf>,
    /// Save the order of the functions as an ordering file
    #[arg(long, value_name = "FILE", help_heading = "Order")]
    pub print_symbol_order: Option<PathBuf>,

    /// The byte in gaps and padding [default: 0xFF for ROM, 0 for RAM]
    #[arg(long, value_name = "BYTE", value_parser = number::<u8>, help_heading = "ROM files")]
    pub fill: Option<u8>,
    /// Pad to the size of the chips, such as 8K
    #[arg(long, value_name = "SIZE", value_parser = number::<u32>, help_heading = "ROM files")]
    pub pad_to: Option<u32>,
    /// The address of the file's first byte [default: the board's]
    #[arg(long, value_name = "ADDRESS", value_parser = number::<u32>, help_heading = "ROM files")]
    pub raw_start: Option<u32>,
    /// Write one file for each byte lane of a wide bus: fw.0.bin, fw.1.bin and so on
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(2..=8), help_heading = "ROM files")]
    pub split_lanes: Option<u32>,
}

/// Respells the long options that GNU ld takes with one dash, as clap wants them.
pub fn with_double_dashes(
    words: impl IntoIterator<Item = OsString>,
) -> impl Iterator<Item = OsString> {
    words.into_iter().map(|word| match word.as_encoded_bytes() {
        b"-Map" | b"-nostdlib" | [b'-', b'M', b'a', b'p', b'=', ..] => {
            ["-".as_ref(), word.as_os_str()].into_iter().collect()
        }
        _ => word,
    })
}

/// A number in decimal, or in hexadecimal after `0x` or `$`, perhaps with `K` or `M` after it.
fn number<T: TryFrom<u64>>(text: &str) -> std::result::Result<T, String> {
    let text = text.to_ascii_lowercase();
    let scaled = [("k", 10), ("m", 20)]
        .into_iter()
        .find_map(|(suffix, bits)| Some((text.strip_suffix(suffix)?, bits)));
    let (digits, bits) = scaled.unwrap_or((&text, 0));
    let value = match digits.strip_prefix("0x").or(digits.strip_prefix('$')) {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => digits.parse(),
    };
    T::try_from(u64::from(value.map_err(|cause| cause.to_string())?) << bits)
        .map_err(|_| "the number is too large".into())
}

/// The names in an ordering file: one a line, with `#` starting a comment.
fn read_symbol_order(path: &Path) -> Result<Vec<String>> {
    let bytes = kiln_image::read_file(path, 64 << 20)?;
    let text = String::from_utf8_lossy(&bytes);
    let names = text
        .trim_start_matches('\u{FEFF}')
        .split(['\r', '\n'])
        .filter_map(|line| line.split('#').next());
    Ok(names.map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect())
}

/// Whether the start-up code is not where the board would begin a file that names no start.
fn is_started_elsewhere(image: &Image) -> bool {
    let has_reset_vector = image.board.vectors.contains_key("reset");
    !has_reset_vector
        && image.symbol(START).is_some()
        && image.entry != image.board.code_region().start
}

impl Arguments {
    /// Reads the files that the options name.
    pub fn options(&self, board: Board) -> Result<Options> {
        let profile = self.profile.as_deref().map(Profile::load).transpose()?;
        Ok(Options {
            board,
            entry: self.entry.clone(),
            required: self.undefined.clone(),
            relax: !self.no_relax,
            collect_garbage: !self.no_gc_sections,
            function_order: self.function_order,
            symbol_order: self
                .symbol_ordering_file
                .as_deref()
                .map(read_symbol_order)
                .transpose()?
                .unwrap_or_default(),
            profile: profile.map(|profile| Guide { profile, was_recompiled: false }),
            describe: self.map.is_some() || self.print_symbol_order.is_some(),
        })
    }

    /// The files that these options have the linker read.
    pub fn input_paths(&self) -> impl Iterator<Item = &Path> {
        [&self.symbol_ordering_file, &self.profile].into_iter().flat_map(Option::as_deref)
    }

    /// The files that [`Self::write_outputs`] may write. It is for the caller to check that none is an input.
    pub fn output_paths(&self, output: &Path) -> Vec<PathBuf> {
        let reports = [&self.map, &self.print_symbol_order].into_iter().flatten().cloned();
        self.image_paths(output).into_iter().map(|(path, _)| path).chain(reports).collect()
    }

    /// Writes the map and the image, in the format that the extension of `output` picks. If there is no
    /// image, an older one is removed, so that nobody burns it by mistake.
    pub fn write_outputs(&self, linked: &Linked, output: &Path) -> Result<()> {
        let paths = self.image_paths(output);
        let images = linked.image.as_ref().map(|image| self.encode_all(image, &paths));
        let order: String = linked.symbol_order.iter().map(|name| format!("{name}\n")).collect();
        let mut files = Vec::new();
        let map = self.map.as_deref().filter(|_| !linked.map.is_empty());
        files.extend(map.map(|path| (path, linked.map.as_bytes())));
        if let Some(Ok(images)) = &images {
            files.extend(self.print_symbol_order.as_deref().map(|path| (path, order.as_bytes())));
            files.extend(paths.iter().zip(images).map(|((path, _), bytes)| (&**path, &**bytes)));
        } else {
            paths.iter().try_for_each(|(path, _)| remove_output(path))?;
        }
        write_together(&files)?;
        images.transpose().map(drop)
    }

    fn encode_all(&self, image: &Image, paths: &[(PathBuf, Option<Lane>)]) -> Result<Vec<Vec<u8>>> {
        let encode = |(path, lane): &(PathBuf, _)| {
            let encoded = self.encode(image, Format::of_path(path), *lane);
            encoded.map_err(|error| error.at(path.display()))
        };
        paths.iter().map(encode).collect()
    }

    fn image_paths(&self, output: &Path) -> Vec<(PathBuf, Option<Lane>)> {
        let Some(count) = self.split_lanes else { return vec![(output.to_owned(), None)] };
        let extension = output.extension().unwrap_or_default().to_string_lossy();
        (0..count)
            .map(|index| {
                (output.with_extension(format!("{index}.{extension}")), Some(Lane { index, count }))
            })
            .collect()
    }

    fn encode(&self, image: &Image, format: Option<Format>, lane: Option<Lane>) -> Result<Vec<u8>> {
        let options =
            rom::Options { start: self.raw_start, fill: self.fill, pad_to: self.pad_to, lane };
        match format {
            Some(format) if !format.has_entry() && is_started_elsewhere(image) => {
                Err(Error::new(format!(
                    "this format cannot record that the program starts at {:#X}: use .s19, .hex or .elf",
                    image.entry
                )))
            }
            Some(format) => rom::write(image, format, options),
            None if options == rom::Options::default() => Ok(image.to_elf()),
            None => Err(Error::new(
                "an ELF file cannot be filled, padded or split: name a ROM format, such as .bin",
            )),
        }
    }
}
