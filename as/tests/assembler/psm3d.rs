use kiln_as::Syntax::Psm3d;
use kiln_image::RelocationKind::*;
use kiln_isa::psm3d::{Inst, Op};
use proptest::prelude::*;

use crate::{object, relocations, seeded};

#[track_caller]
fn words(source: &str) -> Vec<u32> {
    let data = &object(Psm3d, source).sections[0].data;
    data.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

#[test]
fn a_loop_of_squares() {
    let source = "
              movi   r1, 10
              movi   r2, 0
              movi   r3, 0x1000
        loop: stwi   r1, r3, 0
              ldwi   r4, r3, 0
              mulr   r4, r4, r4
              addr   r2, r2, r4
              subi   r1, r1, 1
              jpi    ne, loop
              movi   r3, -256
              stwi   r2, r3, 8      // exit";
    let expected = [
        0x2B10000A, 0x2B200000, 0x2B301000, 0x48130000, 0x40430000, 0x1A444000, 0x10224000,
        0x21110001, 0xE1FFFFFB, 0x2B30FF00, 0x48230008,
    ];
    assert_eq!(words(source), expected);
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn an_instruction_assembles_from_its_disassembly(
        op in prop::sample::select(Op::ALL),
        register_form: bool,
        fields: u32,
    ) {
        let info = op.info();
        let opcode = info.register_opcode.filter(|_| register_form).unwrap_or(info.immediate_opcode);
        // The widest of the formats that this opcode accepts.
        let masks = [0xFF_FFFF, 0xFF_F000, 0xF0_FFFF, 0xF0_F000, 0xFF_0000, 0xF0_0003, 0x0F_0003, 0];
        let inst = masks.iter().find_map(|mask| Inst::decode(u32::from(opcode) << 24 | fields & mask));
        prop_assert_eq!(words(&inst.unwrap().to_string()), [inst.unwrap().encode()]);
    }
}

#[test]
fn other_spellings_mean_the_plain_ones() {
    for (spelled, plain) in [
        ("ldwi, r2, fp, 8", "ldwi r2, r12, 8"),
        ("LDW_I, R1, FP, 8 // load", "ldwi r1, fp, 8"),
        ("LDW_I, R1, GP, R2", "ldwr r1, gp, r2"),
        ("MOVH_I, R1, EntryPointHiOf(0x12348765)", "movhi r1, 0x1234"),
        ("OR_I, R1, EntryPointLoOf(0x12348765)", "ori r1, r1, 0x8765"),
        ("f: nop\ncallr, al, PcOffsetOf(f)", "nop\ncalli al, .-4"),
        (".set n, -8\nstwi r0, fp, FpOffsetOf(n)", "stwi r0, fp, -8"),
        ("di; wait; ret", "di\nwait\njpr al, lr"),
        ("eq: jpi eq", "jpi al, ."),
        ("li r1, 0xFFFFFF00; li r1, 0x10000", "movi r1, -256; movhi r1, 1"),
        ("li r1, 0x8000", "movhi r1, 0; ori r1, r1, 0x8000"),
        ("stb r1, 0x18000, r2", "movhi r2, %ha(0x18000); stbi r1, r2, %lo(0x18000)"),
        ("nop\n.align 16", "nop; nop; nop; nop"),
    ] {
        assert_eq!(words(spelled), words(plain), "{spelled}");
    }
}

#[test]
fn operators_become_relocations() {
    let source = "movhi r1, GpOffsetHiOf(v); ori r1, GpOffsetLoOf(v); ldwi r1, gp, GpOffsetOf(v)
                  movi r0, \"r1\" + 4; movhi r2, %ha(v); ldwi r2, r2, %lo(v); jpi 0x400";
    assert_eq!(
        relocations(&object(Psm3d, source)),
        [
            (0, GpHigh16, "v", 0),
            (4, GpLow16, "v", 0),
            (8, GpOffset16, "v", 0),
            (12, Signed16, "r1", 4),
            (16, HighAdjusted16, "v", 0),
            (20, Low16, "v", 0),
            (24, Branch24, "", 0),
        ]
    );
}

#[test]
fn branches_and_alignment_across_a_sequence_are_left_to_the_linker() {
    let source = "f: call g\n.align 16\nnear: jpi ne, near\nla r1, v\njpi f\n.size f, .-f";
    let object = object(Psm3d, source);
    assert!(object.sections[0].relaxable);
    let expected = [
        (0, CallSequence, "g", 0),
        (12, Align, "", 16),
        (28, AddressSequence, "v", 0),
        (36, Branch24, "f", 0),
    ];
    assert_eq!(relocations(&object), expected);
    assert_eq!(object.symbols[0].size, 40);
}

#[test]
fn a_measured_distance_stops_the_linker_from_changing_it() {
    let is_relaxable = |source| object(Psm3d, source).sections[0].relaxable;
    assert!(is_relaxable("call g\na: nop\nb: .word b - a"));
    assert!(!is_relaxable("a: call g\nb: .word b - a"));
    assert!(!is_relaxable("call g\n.norelax"));
    let is_divisible = |source| object(Psm3d, source).sections[0].divisible;
    assert!(is_divisible("a: nop\njpi al, a\n.size a, .-a"));
    assert!(!is_divisible("call g\na: nop\nb: .word b - a") && !is_divisible("nop\n.norelax"));
    assert_eq!(words(".word b - a\na: call g\n.align 32\nb:")[0], 28);
}

#[test]
fn a_written_out_call_is_shortened_only_where_that_is_safe() {
    let is_sequence = |register: &str, label: &str| {
        let source = format!(
            "f: movhi {register}, %hi(g)\n{label} ori {register}, %lo(g)\ncallr {register}"
        );
        relocations(&object(Psm3d, source))[0].1 == CallSequence
    };
    assert!(is_sequence("lr", "") && is_sequence("r6", ""));
    assert!(!is_sequence("r7", "") && !is_sequence("lr", "inside:"));
}
