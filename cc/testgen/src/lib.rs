//! Random IR programs without undefined behaviour, made from a list of choices.

mod body;
mod calls;
mod control;
mod memory;

use kiln_ir::*;

use crate::body::Body;

const MEMORY_BYTES: u32 = 64;
const EDGES: [u64; 12] =
    [0, 1, 2, 0x7F, 0x80, 0xFF, 0x7FFF, 0x8000, 0xFFFF, 0x1_0000, 0x8000_0000, 1 << 32];

struct Choices(std::vec::IntoIter<u8>);

impl Choices {
    fn below(&mut self, limit: usize) -> usize {
        usize::from(self.0.next().unwrap_or(0)) % limit
    }

    fn among<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn among_those<T: Copy>(&mut self, items: &[T], suits: impl Fn(&T) -> bool) -> T {
        self.among(&items.iter().copied().filter(suits).collect::<Vec<T>>())
    }

    fn ty(&mut self, layout: Layout) -> Type {
        self.among(&[
            Type::I8,
            Type::I8,
            Type::I16,
            Type::I32,
            layout.pointer,
            layout.pointer,
            Type::I64,
        ])
    }

    fn bits(&mut self) -> u64 {
        match self.below(4) {
            0 => self.among(&EDGES),
            1 => self.among(&EDGES).wrapping_neg(),
            2 => self.below(12) as u64,
            _ => (self.below(256) as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15),
        }
    }
}

/// What the machine under test is like.
#[derive(Clone, Copy)]
pub struct Machine {
    pub model: DataModel,
    /// The size of a slot that puts what follows it out of easy reach.
    pub far_bytes: u32,
    /// The widest type to multiply and divide.
    pub widest_product: Type,
}

/// `main` returns an `i64` that depends on nearly everything that the program computes.
pub fn program(machine: Machine, choices: Vec<u8>) -> Module {
    let mut choices = Choices(choices.into_iter());
    let mut module = Module::new(machine.model.layout);
    let align = machine.model.max_align;
    let (memory, zeros) = (module.symbols.add_local("memory"), module.symbols.add_local("zeros"));
    let bytes = (0..MEMORY_BYTES).map(|at| (at * 89 + 3) as u8).collect();
    module.define_data(memory, Data { bytes, ..Data::zeroed(MEMORY_BYTES, align) });
    module.define_data(zeros, Data::zeroed(MEMORY_BYTES, align));
    // A ring of pointers, each followed by room for data.
    let ring = module.symbols.add_local("ring");
    let link = |node: u32| DataAddress {
        at: 16 * node,
        symbol: ring,
        offset: i64::from((node + 1) % 3 * 16),
    };
    module.define_data(
        ring,
        Data { addresses: (0..3).map(link).collect(), ..Data::zeroed(48, align) },
    );
    for name in ["f", "g", "h", "main"] {
        let is_main = name == "main";
        let symbol =
            if is_main { module.symbols.declare(name) } else { module.symbols.add_local(name) };
        let mut function = signature(&mut choices, module.layout, is_main);
        let (block, visible) = (function.entry(), function.params().to_vec());
        let regions = [memory, zeros].map(|data| function.symbol_address(data, 0)).to_vec();
        let ring = function.symbol_address(ring, 0);
        let choices = &mut choices;
        let mut body = Body {
            machine,
            module: &module,
            symbol,
            choices,
            function,
            block,
            visible,
            regions,
            ring,
            first_node: ring,
        };
        body.write(is_main);
        let function = body.function;
        module.define_function(symbol, function);
    }
    module
}

fn signature(choices: &mut Choices, layout: Layout, is_main: bool) -> Function {
    if is_main {
        return Function::new(layout, &[], Type::I64);
    }
    let params: Vec<_> = (0..choices.below(9)).map(|_| choices.ty(layout)).collect();
    let mut function = Function::new(layout, &params, choices.ty(layout));
    function.convention.passing = params
        .iter()
        .map(|_| [Passing::Plain, Passing::Signed][choices.below(2)].clone())
        .collect();
    function.convention.signed_result = choices.below(2) == 0;
    function
}
