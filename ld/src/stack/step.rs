//! What one instruction does to the stack pointer and to the flow of control.

use kiln_isa::psm3d::{Cond, Operand, Reg};
use kiln_isa::{Arch, mc6800, psm3d};

/// The bytes that the MC6800 pushes for a call, and for an interrupt.
const RETURN_ADDRESS: i64 = 2;
const REGISTERS: i64 = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// The stack grows by this much, or shrinks.
    Push(i64),
    /// The stack holds this much more while the instruction lasts.
    Borrow(i64),
    /// The stack pointer gets a value that cannot be followed.
    SetStack,
    /// The target is `None` if it is in a register.
    Call(Option<u32>),
    Jump(Option<u32>),
    Return {
        from_interrupt: bool,
    },
}

pub struct Step {
    pub size: u32,
    pub effect: Effect,
    /// Whether a jump or return may be passed by.
    pub is_conditional: bool,
}

pub fn call_bytes(arch: Arch) -> i64 {
    if arch == Arch::Mc6800 { RETURN_ADDRESS } else { 0 }
}

pub fn interrupt_bytes(arch: Arch) -> i64 {
    if arch == Arch::Mc6800 { REGISTERS } else { 0 }
}

/// The instruction at the start of `code`, which is at `address`.
pub fn decode(arch: Arch, code: &[u8], address: u32) -> Option<Step> {
    match arch {
        Arch::Psm3d => Some(psm3d_step(
            psm3d::Inst::decode(u32::from_le_bytes(*code.first_chunk()?))?,
            address,
        )),
        Arch::Mc6800 => Some(mc6800_step(mc6800::Inst::decode(code)?, address)),
    }
}

fn psm3d_step(inst: psm3d::Inst, address: u32) -> Step {
    use psm3d::Op::*;
    let effect = match (inst.op, inst.rs, inst.b) {
        (Jp, _, Operand::Reg(Reg::LR)) | (Reti, ..) => {
            Effect::Return { from_interrupt: inst.op == Reti }
        }
        (Jp, ..) => Effect::Jump(inst.target(address)),
        (Call, ..) => Effect::Call(inst.target(address)),
        _ if inst.writes() != Some(Reg::SP) => Effect::Push(0),
        (Sub, Reg::SP, Operand::Imm(bytes)) => Effect::Push(bytes.into()),
        (Add, Reg::SP, Operand::Imm(bytes)) => Effect::Push(-i64::from(bytes)),
        _ => Effect::SetStack,
    };
    Step { size: 4, effect, is_conditional: inst.cond != Cond::Al }
}

fn mc6800_step(inst: mc6800::Inst, address: u32) -> Step {
    use mc6800::Op::*;
    let (op, target) = (inst.opcode.op, inst.target(address as u16).map(u32::from));
    let effect = match op {
        Psha | Pshb | Des => Effect::Push(1),
        Pula | Pulb | Ins => Effect::Push(-1),
        Wai | Swi => Effect::Borrow(REGISTERS),
        Lds | Txs => Effect::SetStack,
        Jsr | Bsr => Effect::Call(target),
        Rts | Rti => Effect::Return { from_interrupt: op == Rti },
        _ if op == Jmp || target.is_some() => Effect::Jump(target),
        _ => Effect::Push(0),
    };
    Step { size: inst.size().into(), effect, is_conditional: op.opposite_branch().is_some() }
}
