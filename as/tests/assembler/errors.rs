use kiln_as::Options;
use kiln_as::Syntax::{self, Fuzix, Motorola, Psm3d};

use crate::run;

#[track_caller]
fn refuses(syntax: Syntax, cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let (assembly, messages) = run(&Options::new(syntax), source);
        assert!(
            assembly.object.is_none() && messages.contains(expected),
            "{source:.200}\n{messages}"
        );
    }
}

#[test]
fn a_value_must_fit_its_field() {
    refuses(
        Fuzix,
        &[
            ("ldaa #256", "1:6: error: 256 does not fit in a byte"),
            ("ldaa -1,x", "-1 does not fit in a direct address or an index offset (0 to 255)"),
            ("ldaa @late\nlate = 256", "256 does not fit in a direct address"),
            (".word 65536", "does not fit in 16 bits"),
            ("bra to\n.ds 130\nto:", "out of reach by 3 bytes"),
            ("to: .ds 127\nbra to", "out of reach by 1 byte;"),
            (".org $FFFF\nldx #1", "passes the end of memory by 2 bytes"),
            (".bss\nnop", "`.bss` can hold only zeros"),
            (".section .zp.v\n.word f", "`.zp.v` can hold only zeros"),
        ],
    );
    refuses(
        Psm3d,
        &[
            ("addi r1, r1, 0x8000", "32768 does not fit in a signed 16-bit immediate"),
            ("andi r1, r1, -1", "-1 does not fit in an unsigned"),
            ("li r1, 1 << 32", "does not fit in 32 bits"),
            ("jpi .+2", "not a multiple of 4"),
            ("jpi .+0x2000000", "out of reach by 4 bytes"),
        ],
    );
}

#[test]
fn an_opcode_of_another_cpu_is_named() {
    refuses(
        Fuzix,
        &[
            ("pshx", "`pshx` is an instruction of the MC6801"),
            ("xgdx", "HD6303"),
            (".setcpu 6803", "this source is for the `6803`"),
            ("ldaa 0,y", "only index register"),
            ("staa #1", "`staa` has no immediate form"),
        ],
    );
    refuses(Motorola, &[(" JSR <5", "`jsr` has no direct form"), (" LEAX 1,X", "MC6809")]);
}

#[test]
fn symbols_must_make_sense() {
    refuses(
        Fuzix,
        &[
            ("a: nop\na: nop", "1:1: note: first defined here"),
            ("bra .Lnone", "`.Lnone` is not defined"),
            ("bra 1f", "no label with this number follows"),
            ("a = b\nb = a\n.byte a", "circular"),
            (".word f*2", "only the linker knows"),
            (".ds n\nn = 1", "must be known here"),
            (".byte 1/0", "division by zero"),
            (".export a\na = import", "a number or a place in this file"),
        ],
    );
    refuses(
        Motorola,
        &[("GO BRA go", "another letter case"), ("A EQU 1\nA EQU 2", "defined twice")],
    );
}

#[test]
fn psm3d_traps_are_caught() {
    refuses(
        Psm3d,
        &[
            ("movhi r1, %hi(v)\nldwi r0, r1, %lo(v)", "needs `%ha`"),
            ("addi r1, r2, r3", "`r3` is a register"),
            ("stw r1, v, r1", "scratch register holds the value"),
            (".byte 1\nnop", "misaligned"),
            ("nop ; a comment", "unknown instruction `a`"),
            ("#include <x.h>", "needs the C preprocessor"),
        ],
    );
}

#[test]
fn messages_follow_line_markers() {
    refuses(
        Fuzix,
        &[
            ("nop\n# 7 \"a.S\"\n\nldaa #300", "a.S:8:6: error"),
            ("# 7 \"a.h\"\nbra .-200\n# 2 \"a.S\"\nnop", "a.h:7:5: error"),
            ("ldaa #1 /* one */", "needs the C preprocessor"),
        ],
    );
}

#[test]
fn blocks_must_close() {
    refuses(
        Fuzix,
        &[
            (".if 1", "no `.endif`"),
            (".if 1\n.else\n.else\n.endif", "had its `.else`"),
            (".macro m\n.endif\n.endm\n.if 1\nm\n.endif", "no `.if` is open"),
            (".macro m", "no `.endm`"),
            (".macro m a\nldaa #\\a\n.endm\nm 300", "in the expansion `ldaa #300`"),
            (".include \"absent\"", "cannot find the file `absent`"),
        ],
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let doubling: String = (0..60).map(|i| format!("a{i} = a{0} + a{0}\n", i + 1)).collect();
    refuses(
        Psm3d,
        &[
            (".macro m\nm\nm\n.endm\nm", "nest more than 64 deep"),
            (".rept 1<<30\n.rept 1<<30\n.endr\n.endr", "more than 16 MiB"),
            (
                ".macro m a\nm \\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\\a\n.endm\nm 1",
                "more than 16 MiB",
            ),
            (&format!(".macro m {}", "a,".repeat(65)), "at most 64 parameters"),
            (".ds 1<<30", "larger than 256 MiB"),
            (&format!(".byte {}", "(".repeat(100_000)), "200 deep"),
            (&format!(".byte {}", "-".repeat(100_000)), "200 deep"),
            (&format!(".byte a0\n{doubling}a60 = 1"), "1152921504606846976 does not fit"),
        ],
    );
    assert_eq!(run(&Options::new(Psm3d), ".warning \"w\"\n".repeat(1000)).0.diagnostics.len(), 100);
    assert_eq!(run(&Options::new(Psm3d), "bad\n".repeat(1000)).0.diagnostics.len(), 100);
}

#[test]
fn a_sum_with_blanks_gets_a_warning() {
    let (assembly, messages) = run(&Options::new(Motorola), " LDAA #1 + 2\n LDAA #1 - THE ANSWER");
    assert!(assembly.object.is_some() && assembly.diagnostics.len() == 1, "{messages}");
}

#[test]
fn an_instruction_is_not_silently_taken_for_a_label() {
    refuses(Motorola, &[("\u{A0}RTS", "U+00A0"), (" LDAA\u{3000}#1", "U+3000")]);
    let (assembly, messages) = run(&Options::new(Motorola), "RTS\nNOP:\nINX NOP");
    assert!(assembly.diagnostics.len() == 1 && messages.contains("1:1: warning"), "{messages}");
}

#[test]
fn code_after_the_end_gets_a_warning() {
    let (_, messages) = run(&Options::new(Motorola), " END\n* vectors\n ORG $FFF8");
    assert!(messages.starts_with("test.s:3:2: warning: this follows `END`"), "{messages}");
}

#[test]
fn a_long_chain_of_equates_waits_for_its_first_link() {
    let chain: String = (0..5000).map(|n| format!("s{} = s{n} + 1\n", n + 1)).collect();
    let (assembly, messages) = run(&Options::new(Fuzix), format!("{chain}s0 = 7\n.word s150"));
    assert_eq!(assembly.object.expect(&messages).sections[0].data, [0, 157]);
    refuses(Fuzix, &[(&format!("{chain}.ds s5000"), "depends on what comes later")]);
}
