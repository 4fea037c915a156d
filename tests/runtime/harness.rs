//! Calls a routine in the simulator once for each of a list of machine states.

use std::path::Path;
use std::process::Command;

use kiln_image::Image;
use kiln_sim::{Buffer, Options};

/// Reads a state from the console, calls ROUTINE in it, and writes the state that results.
const CALLER: &str = "
        .export _main
_main:  lds #$F000
        ldab $FEF8
        andb #1
        bne 1f
        stab $FEFF
1:      ldx #state
2:      ldaa $FEF9
        staa 0,x
        inx
        cpx #state+STATE_SIZE
        bne 2b
        .set i, 0
        .rept 8
        ldx state+4+2*i
        stx __h+2*i
        ldaa state+35-2*i
        psha
        ldaa state+34-2*i
        psha
        .set i, i+1
        .endr
        ldx state
        ldaa state+2
        ldab state+3
        jsr ROUTINE
        staa state+2
        stab state+3
        .set i, 0
        .rept 8
        ldx __h+2*i
        stx state+4+2*i
        pula
        staa state+20+2*i
        pula
        staa state+21+2*i
        .set i, i+1
        .endr
        sts state
        ldx #state
3:      ldaa 0,x
        staa $FEFE
        inx
        cpx #state+STATE_SIZE
        bne 3b
        jmp _main
state = ARENA - 36
";

/// Where [`State::arena`] lies, across a page's end.
pub const ARENA: u16 = 0x80F0;

#[derive(Clone, Debug)]
pub struct State {
    pub x: u16,
    pub ab: u16,
    pub h: [u8; 16],
    /// The arguments on the stack.
    pub stack: [u8; 16],
    pub arena: Vec<u8>,
}

impl State {
    /// A state of rubbish, so that a routine can rely on nothing but its operands.
    pub fn random(random: &mut Random) -> Self {
        let (x, ab) = (random.next() as u16, random.next() as u16);
        Self {
            x,
            ab,
            h: std::array::from_fn(|_| random.next() as u8),
            stack: std::array::from_fn(|_| random.next() as u8),
            arena: Vec::new(),
        }
    }

    /// Puts `left` in h0-3 and `right` in X:A:B.
    pub fn set_longs(&mut self, left: u32, right: u32) {
        self.h[..4].copy_from_slice(&left.to_be_bytes());
        (self.x, self.ab) = ((right >> 16) as u16, right as u16);
    }

    /// Puts arguments of `size` bytes each on the stack.
    pub fn set_arguments(&mut self, size: usize, arguments: &[u64]) {
        for (place, argument) in self.stack.chunks_mut(size).zip(arguments) {
            place.copy_from_slice(&argument.to_be_bytes()[8 - size..]);
        }
    }

    /// A result of `size` bytes on the stack.
    pub fn result(&self, size: usize) -> u64 {
        self.stack[..size].iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
    }

    pub fn long(&self, at: usize) -> u32 {
        u32::from_be_bytes(self.h[at..at + 4].try_into().unwrap())
    }

    pub fn word(&self) -> u16 {
        (self.long(0) >> 16) as u16
    }

    fn bytes(&self) -> Vec<u8> {
        [&self.x.to_be_bytes()[..], &self.ab.to_be_bytes(), &self.h, &self.stack, &self.arena]
            .concat()
    }

    fn from_bytes(bytes: &[u8]) -> Self {
        let word = |at: usize| u16::from_be_bytes([bytes[at], bytes[at + 1]]);
        let (h, stack) = (bytes[4..20].try_into().unwrap(), bytes[20..36].try_into().unwrap());
        Self { x: word(0), ab: word(2), h, stack, arena: bytes[36..].to_vec() }
    }
}

/// SplitMix64.
pub struct Random(u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        (self.next() % u64::from(limit)) as u32
    }

    /// A number of any width and sign, often with bytes or runs of bits that are all alike.
    pub fn integer(&mut self) -> u32 {
        let bytes = [0, 1, 0x7F, 0x80, 0xFE, 0xFF];
        let bits = match self.below(4) {
            0 => u32::from_be_bytes(std::array::from_fn(|_| bytes[self.below(6) as usize])),
            1 => u32::MAX << self.below(32) ^ u32::MAX << self.below(32),
            _ => self.next() as u32 >> self.below(32),
        };
        if self.below(3) == 0 { bits.wrapping_neg() } else { bits }
    }
}

pub fn rounds() -> usize {
    std::env::var("KILN_ROUNDS")
        .map_or(2000, |rounds| rounds.parse().expect("KILN_ROUNDS is a number"))
}

/// A routine's name, and what it should compute.
pub type Operation<T> = (&'static str, fn(T, T) -> T);

/// Runs `routine` on `count` states that `prepare` fills in, and gives `verify` each case's operands
/// and the state after it, to answer with what came out and what should have.
pub fn check<Operands: std::fmt::Debug, Value: std::fmt::Debug + PartialEq>(
    routine: &str,
    count: usize,
    mut prepare: impl FnMut(usize, &mut Random, &mut State) -> Operands,
    verify: impl Fn(&Operands, &State) -> (Value, Value),
) {
    let mut random = Random(1);
    let case = |index| {
        let mut state = State::random(&mut random);
        (prepare(index, &mut random, &mut state), state)
    };
    let cases: Vec<_> = (0..count).map(case).collect();
    let input: Vec<u8> = cases.iter().flat_map(|(_, state)| state.bytes()).collect();
    let size = input.len() / count;
    let caller =
        format!("ARENA = {ARENA}\nSTATE_SIZE = {size}\n{}", CALLER.replace("ROUTINE", routine));
    let is_reentrant = routine.starts_with("___") || !routine.starts_with("__");
    for level in ["-O2", "-Os"] {
        let mut console = Buffer::with_input(input.clone());
        let options = Options {
            max_cycles: Some(count as u64 * 400_000),
            dirty_ram: true,
            ..Options::default()
        };
        let image = link(&caller, level);
        let outcome = kiln_sim::run(&image, &options, &mut console).unwrap();
        assert_eq!(outcome.status, Ok(0), "{routine} at {level}");
        assert_eq!(console.output.len(), input.len());
        for ((operands, before), bytes) in cases.iter().zip(console.output.chunks(size)) {
            let after = State::from_bytes(bytes);
            let (actual, expected) = verify(operands, &after);
            assert!(
                actual == expected,
                "{routine} at {level}: {operands:x?} gave {actual:x?}, not {expected:x?}"
            );
            assert_eq!(after.x, 0xF000, "{routine} moved S");
            assert!(!is_reentrant || after.h == before.h, "{routine} used the direct page");
        }
    }
}

fn link(caller: &str, level: &str) -> Image {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("caller.s"), caller).unwrap();
    let built = Command::new(env!("CARGO_BIN_EXE_kiln-cc"))
        .args(["--target", "mc6800", level, "caller.s", "-o", "caller.elf"])
        .env("KILN_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("library"))
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    Image::load(&folder.path().join("caller.elf"), None).unwrap()
}
