//! The calling convention from both sides, and memory taken from the stack.
//!
//! The IR passes every struct by address, and the ABI passes small ones in registers. So a caller
//! loads the parts, and the callee stores them in a slot of its own. A function that only this module
//! calls keeps the addresses, since the optimizer may have relied on what they point at.

use kiln_ir::{
    Access, Aggregate, BinaryOp, Block, Call, Convention, Op, Passing, Slot, SlotData, Type, Value,
};
use kiln_regalloc::{Pins, RegSet};
use kiln_risc::widths::Extension;
use kiln_risc::{Area, Virtual};

use super::memory::Span;
use super::{Constant, Ending, Selector, Word};
use crate::abi::{self, Part, Parts, Place, Placer, STACK_ALIGNMENT, WORD};
use crate::inst::{Address, Callee, Inst};

/// How one argument travels.
enum Route<'a> {
    Scalar(Part),
    Contents(&'a Aggregate, Parts),
    /// It is the address for a result that comes back in registers.
    Returned(&'a Aggregate, Parts),
}

/// A call whose stack arguments have been stored.
struct Departure {
    callee: Callee,
    words: Vec<Word>,
    pins: Pins,
}

/// The route of each argument, and how many words of the integer row they take.
fn routes(
    convention: &Convention,
    types: impl Iterator<Item = Type>,
    is_internal: bool,
) -> (Vec<Route<'_>>, u32) {
    let mut placer = Placer::default();
    let route = |(index, ty): (usize, Type)| {
        let named = convention.fixed_arguments.is_none_or(|count| index < count as usize);
        let in_parts = match convention.passing.get(index).filter(|_| !(is_internal && named)) {
            Some(Passing::Aggregate(shape)) => {
                placer.aggregate(shape, named).map(|parts| Route::Contents(shape, parts))
            }
            Some(Passing::Result(shape)) => {
                Placer::default().aggregate(shape, true).map(|parts| Route::Returned(shape, parts))
            }
            _ => None,
        };
        in_parts.unwrap_or_else(|| Route::Scalar(placer.scalar(ty, named)))
    };
    (types.enumerate().map(route).collect(), placer.words)
}

fn registers(parts: &[Part]) -> kiln_regalloc::Regs {
    parts
        .iter()
        .filter_map(|part| if let Place::Reg(reg) = part.place { Some(reg) } else { None })
        .collect()
}

fn result_parts(ty: Type) -> Parts {
    (ty != Type::Void).then(|| Placer::default().scalar(ty, true)).into_iter().collect()
}

fn span(base: Value, shape: &Aggregate, part: Part) -> Span {
    Span { base, offset: part.offset, bytes: part.bytes, access: Access::aligned(shape.align) }
}

impl Selector<'_> {
    pub(super) fn emit_pinned(
        &mut self,
        inst: Option<Inst<Virtual>>,
        uses: &[Word],
        pins: Pins,
    ) -> Vec<Word> {
        let uses = uses.iter().map(|&word| self.reg(word)).collect();
        let class_of = |&reg| abi::class(if abi::is_float(reg) { Type::F64 } else { Type::I64 });
        let defs: kiln_regalloc::VRegs =
            pins.defs.iter().map(|reg| self.out.fresh(class_of(reg))).collect();
        self.out.emit_pinned(inst, defs.clone(), uses, pins);
        defs.into_iter().map(Word::Reg).collect()
    }

    pub(super) fn receive_arguments(&mut self) {
        let (ir, params) = (self.ir, self.ir.params());
        let (routes, words) = routes(
            &ir.convention,
            params.iter().map(|&param| ir.ty(param)),
            self.program.is_internal(self.symbol),
        );
        self.out.argument_words = words;
        self.out.result = registers(&result_parts(ir.result)).into_iter().collect();
        let arriving = routes.iter().flat_map(|route| match route {
            Route::Scalar(part) => registers(&[*part]),
            Route::Contents(_, parts) => registers(parts),
            Route::Returned(..) => registers(&[]),
        });
        let mut arrived = self
            .emit_pinned(None, &[], Pins { defs: arriving.collect(), ..Pins::default() })
            .into_iter();
        for (&param, route) in params.iter().zip(routes) {
            let word = self.receive(ir.ty(param), route, &mut arrived);
            self.define(param, word);
        }
    }

    fn receive(
        &mut self,
        ty: Type,
        route: Route,
        arrived: &mut impl Iterator<Item = Word>,
    ) -> Word {
        let mut fetch = |this: &mut Self, part: Part, ty: Type| match part.place {
            Place::Reg(_) => this.reinterpret(
                arrived.next().expect("a word for each register"),
                part.carrier(),
                ty,
            ),
            Place::Stack(offset) => this
                .constant(Constant::Argument(if ty.is_float() { ty } else { Type::I64 }, offset)),
        };
        let slot = match route {
            Route::Scalar(part) => return fetch(self, part, ty),
            Route::Contents(shape, parts) => {
                let slot = self.add_slot(shape);
                for part in parts {
                    let word = fetch(self, part, part.carrier());
                    self.store_to(
                        Address::Frame(Area::Slot(slot), part.offset as i32),
                        type_in_slot(part),
                        word,
                    );
                }
                slot
            }
            Route::Returned(shape, parts) => {
                let slot = self.add_slot(shape);
                self.out.result = registers(&parts).into_iter().collect();
                self.returned_struct.insert((slot, parts)).0
            }
        };
        self.address_of(Address::Frame(Area::Slot(slot), 0))
    }

    /// Room for a struct, in whole words.
    fn add_slot(&mut self, shape: &Aggregate) -> Slot {
        self.out.exposes_frame = true;
        self.out
            .slots
            .push(SlotData { size: shape.size.next_multiple_of(WORD), align: STACK_ALIGNMENT })
    }

    pub(super) fn return_result(&mut self, result: Option<Value>) -> Ending {
        let (words, parts) = match (result, self.returned_struct.clone()) {
            (_, Some((slot, parts))) => {
                let load = |part: &Part| {
                    self.load_from(
                        Address::Frame(Area::Slot(slot), part.offset as i32),
                        type_in_slot(*part),
                        Extension::Sign,
                        false,
                    )
                };
                (parts.iter().map(load).collect(), parts)
            }
            (Some(value), _) => (
                vec![self.extended(value, Extension::of(self.ir.convention.signed_result))],
                result_parts(self.ir.ty(value)),
            ),
            (None, None) => (vec![], Parts::new()),
        };
        self.emit_pinned(None, &words, Pins { uses: registers(&parts), ..Pins::default() });
        Ending::Return
    }

    fn routes_of<'c>(&self, call: &'c Call) -> (Vec<Route<'c>>, u32) {
        let is_internal =
            self.ir.direct_callee(call).is_some_and(|callee| self.program.is_internal(callee));
        routes(
            &call.convention,
            call.arguments.iter().map(|&argument| self.ir.ty(argument)),
            is_internal,
        )
    }

    fn depart(&mut self, call: &Call) -> Departure {
        let callee = self.ir.direct_callee(call);
        let clobbers =
            callee.map_or_else(abi::call_clobbers, |symbol| self.program.clobbers[symbol]);
        let mut departure =
            Departure { callee, words: vec![], pins: Pins { clobbers, ..Pins::default() } };
        for (index, (&argument, route)) in
            call.arguments.iter().zip(self.routes_of(call).0).enumerate()
        {
            match route {
                Route::Scalar(part) => {
                    let word =
                        self.extended(argument, Extension::of_argument(&call.convention, index));
                    let word = self.reinterpret(word, self.ir.ty(argument), part.carrier());
                    self.send(&mut departure, part.place, word);
                }
                Route::Contents(shape, parts) => {
                    for part in parts {
                        let word = self.load_span(
                            span(argument, shape, part),
                            part.carrier(),
                            Extension::Sign,
                        );
                        self.send(&mut departure, part.place, word);
                    }
                }
                Route::Returned(..) => {}
            }
        }
        if callee.is_none() {
            let target = self.word(call.callee);
            self.send(&mut departure, Place::Reg(abi::CALL_TARGET), target);
        }
        departure
    }

    fn send(&mut self, departure: &mut Departure, place: Place, word: Word) {
        match place {
            Place::Reg(reg) => {
                departure.words.push(word);
                departure.pins.uses.push(reg);
            }
            Place::Stack(offset) => {
                self.store_to(Address::Frame(Area::Outgoing, offset), Type::I64, word);
                self.out.outgoing_bytes = self.out.outgoing_bytes.max(offset as u32 + WORD);
            }
        }
    }

    pub(super) fn call(&mut self, result: Type, call: &Call) -> Word {
        let Departure { callee, words, pins } = self.depart(call);
        let (shape, parts) = match self.routes_of(call).0.into_iter().next() {
            Some(Route::Returned(shape, parts)) => (Some(shape), parts),
            _ => (None, result_parts(result)),
        };
        let inst = Inst::Call {
            callee,
            reads: pins.uses.iter().copied().collect(),
            writes: pins.clobbers,
        };
        let results = self.emit_pinned(
            Some(inst),
            &words,
            Pins { defs: registers(&parts), calls: true, ..pins },
        );
        if let Some(shape) = shape {
            for (&part, &word) in parts.iter().zip(&results) {
                self.store_span(span(call.arguments[0], shape, part), part.carrier(), word);
            }
        }
        results.first().copied().unwrap_or(Word::Number(0))
    }

    /// The call that ends `block`, if the function can leave by jumping to the callee.
    pub(super) fn sibling_call(&self, block: Block) -> Option<Value> {
        let last =
            self.out.last_call(self.ir, block).filter(|_| self.program.allows("sibling-calls"))?;
        let Op::Call(call) = self.ir.op(last) else { return None };
        let (routes, words) = self.routes_of(call);
        (abi::stack_offset(words) <= 0 && !matches!(routes.first(), Some(Route::Returned(..))))
            .then_some(last)
    }

    pub(super) fn jump_to_sibling(&mut self, call: Value) -> Ending {
        let Op::Call(call) = self.ir.op(call) else { unreachable!("not a call") };
        let Departure { callee, words, pins } = self.depart(call);
        let writes = pins.clobbers.with(abi::CALL_TARGET);
        self.emit_pinned(None, &words, Pins { clobbers: RegSet::EMPTY, ..pins });
        Ending::SiblingCall(callee, writes)
    }

    pub(super) fn alloca(&mut self, size: Value) -> Word {
        let (size, unit) = (self.extended(size, Extension::Zero), i64::from(STACK_ALIGNMENT));
        let padded = self.compute(BinaryOp::Add, Type::I64, size, Word::Number(unit - 1));
        let rounded = self.compute(BinaryOp::And, Type::I64, padded, Word::Number(-unit));
        let (stack, rt) = (Virtual::Fixed(abi::SP), self.source(rounded));
        self.out.emit([Inst::Binary { name: "sub", rd: stack, rs: stack, rt }]);
        self.result(Type::I64, |rd| Inst::Address { rd, address: Address::Frame(Area::Dynamic, 0) })
    }
}

/// What moves a part to or from a slot of ours, which has room for a short part in full. What
/// spills into the next part is overwritten by it.
fn type_in_slot(part: Part) -> Type {
    if part.carrier().is_float() {
        part.carrier()
    } else {
        Type::integer(part.bytes.next_power_of_two()).unwrap_or(Type::I64)
    }
}
