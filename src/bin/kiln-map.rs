//! The command line of the layout reports.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use kiln::Outcome;
use kiln_image::{Board, Image, Profile};
use kiln_ld::report::{self, Query, Report, Table};

/// Show what takes the room in an image, or what changed between two.
#[derive(Parser)]
#[command(name = "kiln-map", version, after_help = EXAMPLES)]
struct Arguments {
    /// An image, or an older and a newer one to compare
    #[arg(required = true, num_args = 1..=2, value_name = "IMAGE")]
    images: Vec<PathBuf>,
    #[command(flatten)]
    query: Query,
    /// Print JSON
    #[arg(long, conflicts_with = "html")]
    json: bool,
    /// Write one self-contained page, to standard output if no file is named
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    html: Option<PathBuf>,
    /// Add the cycles and misses of `kiln-sim --profile` to the page
    #[arg(long, value_name = "FILE", requires = "html")]
    profile: Option<PathBuf>,
    /// The board of a ROM file, which does not name its own
    #[arg(long, value_name = "NAME|FILE")]
    board: Option<PathBuf>,
}

const EXAMPLES: &str = "Examples:
  kiln-map fw.elf --top 20
  kiln-map fw.elf --by file --filter .text
  kiln-map old.elf new.elf
  kiln-map fw.elf --profile fw.profile --html fw.html";

fn main() -> ExitCode {
    let arguments: Arguments = kiln::parse(std::env::args_os());
    kiln::run("kiln-map", || {
        let board = arguments.board.as_ref().map(Board::load).transpose()?;
        let images = arguments.images.iter().map(|path| Image::load(path, board.clone()));
        let images = images.collect::<Result<Vec<_>, _>>()?;
        match (&arguments.html, &images[..]) {
            (Some(output), [image]) => arguments.write_page(image, output),
            (Some(_), _) => Err("--html shows one image, not two".into()),
            (None, _) => arguments.print_table(&images),
        }
    })
}

impl Arguments {
    fn print_table(&self, images: &[Image]) -> Outcome {
        let reports: Vec<Report> = images.iter().map(Report::new).collect();
        let (newer, older) = reports.split_last().expect("clap requires an image");
        let table = Table::new(newer, older.first(), &self.query);
        kiln::print(match self.json {
            true => serde_json::to_string_pretty(&table)? + "\n",
            false => table.to_string().replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}"),
        })?;
        Ok(ExitCode::SUCCESS)
    }

    fn write_page(&self, image: &Image, output: &Path) -> Outcome {
        let profile = self.profile.as_deref().map(Profile::load).transpose()?;
        if let Some(profile) =
            profile.as_ref().filter(|profile| profile.target != image.arch().name())
        {
            return Err(format!(
                "the profile is for {}, but the image is for {}",
                profile.target,
                image.arch()
            )
            .into());
        }
        let title = self.images[0].file_name().unwrap_or_default().to_string_lossy();
        let read = |path: &str| {
            std::fs::metadata(path)
                .ok()
                .filter(|file| file.is_file())
                .and_then(|_| std::fs::read(path).ok())
        };
        let page = report::page(&title, image, profile.as_ref(), &read);
        let named = self.images.iter().chain(&self.profile).map(PathBuf::as_path);
        let board = self.board.as_deref().and_then(Board::file);
        let inputs: Vec<_> = named.chain(board).chain(image.files.iter().map(Path::new)).collect();
        kiln::write(output, page.as_bytes(), &inputs)?;
        Ok(ExitCode::SUCCESS)
    }
}
