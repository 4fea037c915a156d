//! Changes to an input that tend to keep its syntax, and so reach past the parser.

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) % count as u64) as usize
    }

    /// A number at or beside a power of two.
    fn edge(&mut self) -> i128 {
        let bits = [self.below(65), 0, 1, 8, 15, 16, 31, 32, 63, 64][self.below(10)];
        (1 << bits) + [0, 0, -1, -1, 1, -2, -4][self.below(7)]
    }
}

pub fn mutate(input: &[u8], random: &mut Random) -> Vec<u8> {
    if input.is_empty() {
        return vec![random.below(256) as u8];
    }
    // In a binary file nothing may move, or every offset in it would be wrong.
    if input.contains(&0) { overwrite(input, random) } else { edit(input, random) }
}

fn overwrite(input: &[u8], random: &mut Random) -> Vec<u8> {
    let value = if random.below(2) == 0 { random.edge() } else { random.below(40) as i128 };
    let width = 1 << random.below(3);
    let mut field = value.to_le_bytes()[..width].to_vec();
    if random.below(2) == 0 {
        field.reverse();
    }
    let mut output = input.to_vec();
    let at = random.below(input.len()) / width * width;
    output[at..].iter_mut().zip(field).for_each(|(old, new)| *old = new);
    output
}

fn edit(input: &[u8], random: &mut Random) -> Vec<u8> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut pieces: Vec<&[u8]> = match random.below(4) {
        0 => input.split_inclusive(|&byte| byte == b'\n').collect(),
        _ => input.chunk_by(|a, b| in_word(a) && in_word(b)).collect(),
    };
    let number = random.edge().to_string();
    let mut choose = |wanted: &dyn Fn(&u8) -> bool| {
        let places: Vec<usize> = (0..pieces.len()).filter(|&at| wanted(&pieces[at][0])).collect();
        if places.is_empty() { 0 } else { places[random.below(places.len())] }
    };
    let [to, from] = [(); 2].map(|()| choose(&|_| true));
    let [word, other_word] = [(); 2].map(|()| choose(&in_word));
    let digits = choose(&u8::is_ascii_digit);
    match random.below(7) {
        0 => drop(pieces.remove(to)),
        1 => pieces.insert(to, pieces[from]),
        2 => pieces[to] = pieces[from],
        3 | 4 => pieces[word] = pieces[other_word],
        _ => pieces[digits] = number.as_bytes(),
    }
    pieces.concat()
}
