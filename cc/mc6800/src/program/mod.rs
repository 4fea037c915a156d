//! The decisions that need the whole module, made before any function is lowered.
//!
//! A function is compiled as up to two *instances*. One belongs to the main line, which alone may use
//! static frames and the private routines. The other is re-entrant, and keeps everything on the stack.
//! docs/mc6800.md gives the argument that this is safe.

mod contexts;
mod convention;
mod objects;
mod runs;

use std::collections::BTreeMap;

use kiln_ir::analysis::strongly_connected;
use kiln_ir::{Block, Call, Definition, Function, IdVec, Line, Linkage, Module, Op, Symbol};

use self::contexts::Contexts;
pub use self::contexts::Scope;
pub use self::convention::{Signature, Spot};
pub use self::objects::{Objects, object_of};
pub use self::runs::Runs;

kiln_ir::define_id!(
    /// One compiled copy of a function.
    pub InstanceId, "instance"
);

/// The library functions that re-entrant code calls in place of the private routines.
const LIBRARY: &str = "__mulhi3 __udivhi3 __umodhi3 __divhi3 __modhi3 __mulsi3 __udivsi3 __umodsi3 \
    __divsi3 __modsi3 __addsf3 __subsf3 __mulsf3 __divsf3 __eqsf2 __nesf2 __ltsf2 __lesf2 __gtsf2 __gesf2 \
    __floatsisf __floatunsisf __fixsfsi __fixunssfsi memcpy memset";

/// Enough to keep the elements of an array, up to a `long`, from crossing a page.
const ELEMENT_ALIGNMENT: u32 = 4;
/// More than this goes on the stack, so that the heap can have the memory between calls.
const MOST_STATIC_SLOT_BYTES: u64 = 1024;

pub struct Instance {
    /// The function in the module.
    pub symbol: Symbol,
    /// What this copy is called.
    pub label: Symbol,
    pub main_line: bool,
    /// Whether only direct calls in this module reach it, so that its convention is free.
    pub private: bool,
    pub signature: Option<Signature>,
    pub frequency: f32,
    pub stack_homes: bool,
    pub stack_slots: bool,
    /// Whether another task may run before it returns.
    yields: bool,
    /// Its strongly connected component of the call graph.
    group: usize,
}

pub struct Program {
    pub module: Module,
    pub instances: IdVec<InstanceId, Instance>,
    /// The instances that each may call, directly or through a pointer.
    pub callees: IdVec<InstanceId, Vec<InstanceId>>,
    /// The main-line instances whose address is taken.
    pub pointed_to: Vec<InstanceId>,
    pub objects: Objects,
    pub scope: Scope,
    /// For each function elsewhere that this part of the main line calls: the name of its main-line
    /// copy, and a call's line. A weak jump to the function itself stands in where it has no such copy.
    pub gates: BTreeMap<Symbol, (Symbol, Line)>,
    /// The library functions that the user may have replaced, so that no private routine stands in for them.
    pub replaced: Vec<&'static str>,
    /// By symbol: the re-entrant instance, then the main line's.
    by_symbol: IdVec<Symbol, [Option<InstanceId>; 2]>,
    /// Whether there is code from the user that the compiler cannot see.
    unseen_code: bool,
}

/// What a call may reach.
pub enum Callee {
    Instance(InstanceId),
    External(Symbol),
    Pointer,
}

impl Program {
    pub fn new(mut module: Module, scope: Scope, foreign_code: bool) -> Program {
        LIBRARY.split(' ').for_each(|name| _ = module.symbols.declare_global(name));
        let contexts = Contexts::new(&module, scope, foreign_code);
        let mut program = Program {
            instances: IdVec::default(),
            callees: IdVec::default(),
            pointed_to: Vec::new(),
            objects: Objects::default(),
            by_symbol: IdVec::filled([None; 2], module.symbols.count()),
            unseen_code: foreign_code
                || scope == Scope::Part
                || !module.assembly.is_empty()
                || module.functions.values().any(|function| function.attributes.naked),
            scope,
            gates: BTreeMap::new(),
            replaced: Vec::new(),
            module,
        };
        for symbol in program.module.symbols.ids() {
            program.instantiate(symbol, &contexts);
        }
        if scope == Scope::Part {
            program.make_gates();
        }
        program.callees = program.instances.ids().map(|id| program.find_callees(id)).collect();
        let groups = strongly_connected(&program.callees);
        program.find_reentry(&groups);
        program.estimate_frequencies(&groups);
        convention::choose(&mut program);
        program.objects = Objects::new(&program);
        for &symbol in &program.objects.to_align {
            if let Definition::Data(data) = &mut program.module.symbols[symbol].definition {
                data.align = ELEMENT_ALIGNMENT;
            }
        }
        program
    }

    pub fn body(&self, id: InstanceId) -> &Function {
        &self.module.functions[&self.instances[id].symbol]
    }

    pub fn library(&self, name: &str) -> Symbol {
        self.module.symbols.find(name).expect("LIBRARY lists it")
    }

    pub fn callee(&self, caller: InstanceId, call: &Call) -> Callee {
        let Some(symbol) = self.body(caller).direct_callee(call) else { return Callee::Pointer };
        let [reentrant, main_line] = self.by_symbol.get(symbol).copied().unwrap_or_default();
        let instance = main_line.filter(|_| self.instances[caller].main_line).or(reentrant);
        let replaceable = self.module.symbols[symbol].linkage == Linkage::Weak;
        instance.filter(|_| !replaceable).map_or(Callee::External(symbol), Callee::Instance)
    }

    /// Whether the caller's static frame may be used again before the call returns.
    pub fn reenters(&self, caller: InstanceId, callee: &Callee) -> bool {
        let group = self.instances[caller].group;
        let reenters =
            |&id: &InstanceId| self.instances[id].yields || self.instances[id].group == group;
        match callee {
            Callee::Instance(id) => reenters(id),
            Callee::External(_) => self.unseen_code,
            Callee::Pointer => self.unseen_code || self.pointed_to.iter().any(reenters),
        }
    }

    /// Whether inline assembly may pass control to another task.
    pub fn may_switch_tasks(&self, template: &str) -> bool {
        self.unseen_code && contexts::mentions(template, &["jsr", "jmp", "bsr", "swi"])
    }

    /// Every call in an instance, with the instruction and its block.
    pub fn calls(&self, id: InstanceId) -> impl Iterator<Item = (Block, kiln_ir::Value, Callee)> {
        let body = self.body(id);
        body.instructions().filter_map(move |(block, value)| match body.op(value) {
            Op::Call(call) => Some((block, value, self.callee(id, call))),
            _ => None,
        })
    }

    fn instantiate(&mut self, symbol: Symbol, contexts: &Contexts) {
        if self.module.symbols[symbol].definition != Definition::Function {
            return;
        }
        // Pointers and other modules use the function's own name, so it goes to the copy they may call.
        let main_line_has_name = contexts.main_line[symbol] && !contexts.entered_any_time[symbol];
        for (main_line, wanted) in
            [(false, contexts.reentrant[symbol]), (true, contexts.main_line[symbol])]
        {
            if !wanted {
                continue;
            }
            let has_name = main_line == main_line_has_name;
            let label = if has_name { symbol } else { self.copy_label(symbol, main_line) };
            let reached_otherwise = self.module.symbols[label].linkage != Linkage::Local
                || (has_name
                    && (contexts.address_taken[symbol]
                        || !self.module.symbols[symbol].is_private()));
            let body = &self.module.functions[&symbol];
            let moves_stack = |(_, value)| matches!(body.op(value), Op::Alloca { .. });
            let stack_homes =
                !main_line || body.attributes.calls_setjmp || body.instructions().any(moves_stack);
            let slot_bytes: u64 = body.slots.values().map(|slot| u64::from(slot.size)).sum();
            let is_large =
                slot_bytes > MOST_STATIC_SLOT_BYTES && self.module.symbols[symbol].name() != "main";
            let id = self.instances.push(Instance {
                symbol,
                label,
                main_line,
                private: main_line && !reached_otherwise,
                signature: None,
                frequency: 0.0,
                stack_homes,
                stack_slots: stack_homes || is_large,
                yields: body.attributes.calls_setjmp || body.attributes.naked,
                group: 0,
            });
            self.by_symbol[symbol][usize::from(main_line)] = Some(id);
            if main_line && has_name && contexts.address_taken[symbol] {
                self.pointed_to.push(id);
            }
        }
    }

    fn copy_label(&mut self, symbol: Symbol, main_line: bool) -> Symbol {
        let symbols = &mut self.module.symbols;
        let name =
            format!("{}.{}", symbols[symbol].name(), if main_line { "main" } else { "reentrant" });
        let label = symbols.add_local(&name);
        symbols[label].section = symbols[symbol].section.clone();
        if main_line && self.scope == Scope::Part {
            symbols[label].linkage = symbols[symbol].linkage;
        }
        label
    }

    fn make_gates(&mut self) {
        let main_line = self.instances.ids().filter(|&id| self.instances[id].main_line);
        let mut calls = BTreeMap::new();
        for (id, (_, call, callee)) in
            main_line.flat_map(|id| self.calls(id).map(move |call| (id, call)))
        {
            if let Callee::External(symbol) = callee {
                calls.entry(symbol).or_insert(self.body(id).line(call));
            }
        }
        for (symbol, line) in calls {
            let definition = &self.module.symbols[symbol];
            if !definition.is_defined() && definition.linkage == Linkage::Exported {
                let gate = self.copy_label(symbol, true);
                self.module.symbols[gate].linkage = Linkage::Weak;
                self.gates.insert(symbol, (gate, line));
            }
        }
    }

    fn find_callees(&self, id: InstanceId) -> Vec<InstanceId> {
        let mut callees = Vec::new();
        let mut through_pointer = false;
        for (_, _, callee) in self.calls(id) {
            match callee {
                Callee::Instance(callee) => callees.push(callee),
                Callee::Pointer => through_pointer = true,
                Callee::External(_) => {}
            }
        }
        callees.extend(self.pointed_to.iter().filter(|_| through_pointer));
        callees.sort_unstable();
        callees.dedup();
        callees
    }

    /// `groups` has callees before their callers.
    fn find_reentry(&mut self, groups: &[Vec<InstanceId>]) {
        for (index, group) in groups.iter().enumerate() {
            let leaves_sight = |id: InstanceId| {
                let body = self.body(id);
                let switches = |text| self.may_switch_tasks(text);
                let unknown = |(_, _, callee)| !matches!(callee, Callee::Instance(_));
                (self.unseen_code && self.calls(id).any(unknown))
                    || contexts::assembly(body).any(switches)
            };
            let yields = group.iter().any(|&id| {
                leaves_sight(id)
                    || self.callees[id]
                        .iter()
                        .chain([&id])
                        .any(|&other| self.instances[other].yields)
            });
            let recursive = self.is_recursive(group);
            for &id in group {
                let instance = &mut self.instances[id];
                (instance.group, instance.yields) = (index, yields);
                instance.stack_slots |= yields || recursive;
            }
        }
    }

    fn is_recursive(&self, group: &[InstanceId]) -> bool {
        group.len() > 1 || self.callees[group[0]].contains(&group[0])
    }
}
