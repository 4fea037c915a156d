//! The integer routines: multiplication, division and shifts.

use crate::harness::{Operation, Random, State, check, rounds};

fn word(random: &mut Random) -> u16 {
    (random.integer() >> [0, 0, 8, 16][random.below(4) as usize]) as u16
}

/// X and A:B, with `low_bits` of the latter not all zero if it is a divisor.
fn words(divisor_bits: u16) -> impl FnMut(usize, &mut Random, &mut State) -> (u16, u16) {
    move |_, random, state| {
        (state.x, state.ab) = (word(random), word(random));
        state.ab |= u16::from(divisor_bits != 0 && state.ab & divisor_bits == 0);
        (state.x, state.ab)
    }
}

fn every_word(index: usize, _: &mut Random, state: &mut State) -> u16 {
    state.ab = index as u16;
    state.ab
}

fn longs(_: usize, random: &mut Random, state: &mut State) -> (u32, u32) {
    let (left, right) = (random.integer(), random.integer().max(1));
    state.set_longs(left, right);
    (left, right)
}

fn product(state: &State) -> u32 {
    u32::from(state.word()) << 16 | u32::from(state.ab)
}

#[test]
fn every_pair_of_bytes() {
    check("__mul8", 1 << 16, every_word, |&ab, after| (after.ab, (ab >> 8) * (ab & 0xFF)));
    let dividing = |index: usize, random: &mut Random, state: &mut State| {
        every_word(index + 256, random, state).to_be_bytes()
    };
    check("__udiv8", 255 << 8, dividing, |&[a, b], after| (after.ab.to_be_bytes(), [b % a, b / a]));
}

#[test]
fn every_square() {
    check("__ssquare16", 1 << 16, every_word, |&ab, after| {
        (product(after) as i32, i32::from(ab as i16).pow(2))
    });
}

#[test]
fn word_products() {
    let signed = |word: u16| i32::from(word as i16);
    check("__mul16", rounds(), words(0), |&(x, y), after| (after.ab, x.wrapping_mul(y)));
    check("__mul16x8", rounds(), words(0), |&(x, y), after| (after.ab, x.wrapping_mul(y & 0xFF)));
    check("__umul16x8", rounds(), words(0), |&(x, y), after| {
        (product(after) & 0xFF_FFFF, u32::from(x) * u32::from(y & 0xFF))
    });
    check("__umul16", rounds(), words(0), |&(x, y), after| {
        (product(after), u32::from(x) * u32::from(y))
    });
    check("__smul16", rounds(), words(0), |&(x, y), after| {
        (product(after) as i32, signed(x) * signed(y))
    });
}

#[test]
fn word_quotients() {
    check("__udiv16x8", rounds(), words(0xFF), |&(x, y), after| {
        ((after.word(), after.ab & 0xFF), (x / (y & 0xFF), x % (y & 0xFF)))
    });
    check("__udiv16", rounds(), words(!0), |&(x, y), after| {
        ((after.word(), after.ab), (x / y, x % y))
    });
    check("__sdiv16", rounds(), words(!0), |&(x, y), after| {
        let (x, y) = (x as i16, y as i16);
        ((after.word() as i16, after.ab as i16), (x.wrapping_div(y), x.wrapping_rem(y)))
    });
}

#[test]
fn long_products_and_quotients() {
    check("__mul32", rounds(), longs, |&(x, y), after| (after.long(0), x.wrapping_mul(y)));
    check("__udiv32", rounds(), longs, |&(x, y), after| {
        ((after.long(0), after.long(4)), (x / y, x % y))
    });
    check("__sdiv32", rounds(), longs, |&(x, y), after| {
        let (x, y) = (x as i32, y as i32);
        ((after.long(0) as i32, after.long(4) as i32), (x.wrapping_div(y), x.wrapping_rem(y)))
    });
}

#[test]
fn long_shifts() {
    let shifts: [Operation<u32>; 3] = [
        ("__shl32", |x, n| x << n),
        ("__lshr32", |x, n| x >> n),
        ("__ashr32", |x, n| (x as i32 >> n) as u32),
    ];
    let prepare = |index: usize, _: &mut Random, state: &mut State| {
        state.ab = state.ab & 0xFF00 | (index as u16 % 32);
        (state.long(0), index as u32 % 32)
    };
    for (routine, shift) in shifts {
        check(routine, 320, prepare, |&(x, count), after| (after.long(0), shift(x, count)));
    }
}

#[test]
fn reentrant_words() {
    let operations: [Operation<u16>; 5] = [
        ("___mulhi3", u16::wrapping_mul),
        ("___udivhi3", |x, y| x / y),
        ("___umodhi3", |x, y| x % y),
        ("___divhi3", |x, y| (x as i16).wrapping_div(y as i16) as u16),
        ("___modhi3", |x, y| (x as i16).wrapping_rem(y as i16) as u16),
    ];
    let prepare = |_, random: &mut Random, state: &mut State| {
        let (x, y) = (word(random), word(random).max(1));
        state.ab = x;
        state.set_arguments(2, &[y.into()]);
        (x, y)
    };
    for (routine, operation) in operations {
        check(routine, rounds(), prepare, |&(x, y), after| (after.ab, operation(x, y)));
    }
}

#[test]
fn reentrant_longs() {
    let operations: [Operation<u32>; 5] = [
        ("___mulsi3", u32::wrapping_mul),
        ("___udivsi3", |x, y| x / y),
        ("___umodsi3", |x, y| x % y),
        ("___divsi3", |x, y| (x as i32).wrapping_div(y as i32) as u32),
        ("___modsi3", |x, y| (x as i32).wrapping_rem(y as i32) as u32),
    ];
    let prepare = |_, random: &mut Random, state: &mut State| {
        let (x, y) = (random.integer(), random.integer().max(1));
        state.set_arguments(4, &[x.into(), y.into()]);
        (x, y)
    };
    for (routine, operation) in operations {
        check(routine, rounds(), prepare, |&(x, y), after| {
            (after.result(4) as u32, operation(x, y))
        });
    }
}
