use kiln_image::rom::{self, Format, Lane, Options};
use kiln_image::{Board, Image, Segment};
use proptest::prelude::*;

use super::{assert_fails, seeded};

const FORMATS: [Format; 6] =
    [Format::Binary, Format::SRecord, Format::IntelHex, Format::Mem, Format::Coe, Format::Mcs];

fn board(name: &str) -> Board {
    Board::built_in(name).unwrap()
}

fn image(name: &str, entry: u32, segments: &[(u32, &[u8])]) -> Image {
    let segments = segments.iter().map(|&(address, data)| Segment { address, data: data.into() });
    Image::from_segments(board(name), entry, segments.collect())
}

fn text(image: &Image, format: Format) -> String {
    String::from_utf8(rom::write(image, format, Options::default()).unwrap()).unwrap()
}

#[test]
fn each_text_format_is_written_as_its_readers_expect() {
    let small = image("rom6800", 0xE000, &[(0xE000, &[0x20, 0xFE]), (0xFFFE, &[0xE0, 0x00])]);
    assert_eq!(
        text(&small, Format::SRecord),
        "S0030000FC\nS105E00020FEFC\nS105FFFEE0001D\nS903E0001C\n"
    );
    assert_eq!(text(&small, Format::IntelHex), ":02E0000020FE00\n:02FFFE00E00021\n:00000001FF\n");
    let words = image("psm3d", 0, &[(0, &[1, 2, 3, 4]), (8, &[5])]);
    assert_eq!(text(&words, Format::Mem), "@00000000\n04030201\n00000000\n00000005\n");
    assert_eq!(
        text(&words, Format::Coe),
        "memory_initialization_radix=16;\nmemory_initialization_vector=\n04030201,\n00000000,\n00000005;\n"
    );
    assert_eq!(
        text(&words, Format::Mcs),
        ":020000040000FA\n:09000000010203040000000005E8\n:00000001FF\n"
    );
}

#[test]
fn fill_padding_and_lanes() {
    let write = |image, options| rom::write(image, Format::Binary, options);
    let (ram, rom) =
        (image("psm3d", 0, &[(1, &[1, 2, 3, 4])]), image("rom6800", 0, &[(0xE001, &[7])]));
    assert_eq!(
        write(&rom, Options { pad_to: Some(4), ..Options::default() }).unwrap(),
        [0xFF, 7, 0xFF, 0xFF]
    );
    let lane = |index| Options {
        fill: Some(9),
        pad_to: Some(8),
        lane: Some(Lane { index, count: 4 }),
        start: None,
    };
    assert_eq!([write(&ram, lane(0)).unwrap(), write(&ram, lane(1)).unwrap()], [[9, 4], [1, 9]]);
    assert_fails(
        write(&ram, Options { pad_to: Some(4), ..Options::default() }),
        "1 more than the 4 to pad to",
    );
    assert_fails(
        write(&ram, Options { start: Some(2), ..Options::default() }),
        "before the start of the file",
    );
}

#[test]
fn a_board_starts_through_its_reset_vector_or_else_where_the_file_says() {
    let entry =
        |name, text: &str| rom::read(text.as_bytes(), Format::SRecord, board(name)).unwrap().entry;
    assert_eq!(entry("rom6800", "S105FFFEE0001D\nS9030200FA"), 0xE000);
    assert_eq!(entry("mc6800", "S105E00020FEFC\nS9030200FA"), 0x200);
    assert_eq!(entry("mc6800", "\u{FEFF}\0\0s105e00020fefc\r\n\r\nS9\r\n\u{1A}"), 0x100);
}

#[test]
fn damage_is_found_and_placed() {
    for (format, text, expected) in [
        (Format::SRecord, "S0030000FC\nS105E00020FFFC\nS9", "line 2: wrong checksum"),
        (Format::SRecord, "S105E00020FEFC\n", "may be cut short"),
        (Format::SRecord, "S105E00020FEFC\nS105E00020FEFC\nS9", "address 0xE000 is given twice"),
        (Format::IntelHex, ":03E0000020FEFF\n", "line 1: the record's length"),
        (Format::IntelHex, "S9", "not an Intel HEX record"),
        (Format::Mem, "@0\n12\n345", "line 3: `345` does not fit a word of 8 bits"),
        (Format::Coe, "memory_initialization_vector=1,2", "cut short"),
        (Format::Binary, "", "empty"),
    ] {
        assert_fails(rom::read(text.as_bytes(), format, board("mc6800")), expected);
    }
}

#[test]
fn two_files_joined_are_refused() {
    for (format, file) in [
        (Format::SRecord, "S104E000011A\nS9030000FC\n"),
        (Format::IntelHex, ":01E00000011E\n:00000001FF\n"),
    ] {
        let read = |text: String| rom::read(text.as_bytes(), format, board("rom6800"));
        assert_eq!(read(format!("{file}a remark")).unwrap().loaded_size(), 1);
        assert_fails(read(file.repeat(2)), "line 3: this record follows the closing one on line 2");
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_format_reads_back_what_was_written(
        runs in prop::collection::vec((1..40u32, prop::collection::vec(any::<u8>(), 1..50)), 1..5),
        (name, start) in prop::sample::select(&[("rom6800", 0xE000), ("psm3d", 0), ("psm3d", 0xFFC0)][..]),
    ) {
        let place = |end: &mut u32, (gap, data): (u32, Vec<u8>)| {
            let address = *end + gap;
            *end = address + data.len() as u32;
            Some(Segment { address, data })
        };
        let written = Image::from_segments(board(name), start, runs.into_iter().scan(start, place).collect());
        for format in FORMATS {
            let read = rom::read(&rom::write(&written, format, Options::default()).unwrap(), format, board(name)).unwrap();
            for segment in &written.segments {
                prop_assert_eq!(read.bytes_at(segment.address, segment.data.len() as u32), Some(&segment.data[..]));
            }
        }
    }
}
