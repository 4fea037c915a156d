//! Which functions the main line runs, and which may be entered at any time.

use kiln_ir::analysis::CallGraph;
use kiln_ir::{Definition, Function, IdVec, Linkage, Module, Op, Symbol, Type};

pub struct Contexts {
    pub address_taken: IdVec<Symbol, bool>,
    /// Hardware, or code that the compiler cannot see, may call it.
    pub entered_any_time: IdVec<Symbol, bool>,
    /// It needs a re-entrant instance.
    pub reentrant: IdVec<Symbol, bool>,
    /// It needs an instance in the main line.
    pub main_line: IdVec<Symbol, bool>,
}

/// How much of the main line a module holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// None: all its code is re-entrant.
    Reentrant,
    /// Perhaps some. Other modules' main lines enter it at `NAME.main`.
    Part,
    /// All, if it has `main`.
    Whole,
}

impl Contexts {
    pub fn new(module: &Module, scope: Scope, foreign_code: bool) -> Contexts {
        let graph = CallGraph::new(module);
        let with_main_line =
            |pointers_escape| Contexts::with_main_line(module, &graph, scope, pointers_escape);
        if scope != Scope::Reentrant && !loads_stack_pointer(module) {
            let confined = scope == Scope::Whole && !foreign_code && !leaks_pointers(module);
            let mut contexts = with_main_line(!confined);
            if confined && contexts.any_reentrant(|symbol| graph.calls_indirectly[symbol]) {
                contexts = with_main_line(true);
            }
            // A handler that calls `setjmp` can suspend the main line anywhere and resume it elsewhere.
            let suspends = |symbol| module.functions[&symbol].attributes.calls_setjmp;
            if !contexts.any_reentrant(|symbol| is_main(module, symbol) || suspends(symbol)) {
                return contexts;
            }
        }
        let entered_any_time =
            select(module, |symbol| is_visible(module, symbol) || graph.address_taken[symbol]);
        Contexts {
            reentrant: reachable(module, &graph, &entered_any_time, |_| true),
            main_line: select(module, |_| false),
            entered_any_time,
            address_taken: graph.address_taken,
        }
    }

    fn any_reentrant(&self, test: impl Fn(Symbol) -> bool) -> bool {
        self.reentrant.iter().any(|(symbol, &reentrant)| reentrant && test(symbol))
    }

    fn with_main_line(
        module: &Module,
        graph: &CallGraph,
        scope: Scope,
        pointers_escape: bool,
    ) -> Contexts {
        let mut entered_any_time = select(module, |symbol| {
            (is_visible(module, symbol) && !is_main(module, symbol))
                || (pointers_escape && graph.address_taken[symbol])
        });
        for (_, data) in module.symbols.iter() {
            if let Definition::Alias(target) = data.definition {
                entered_any_time[target] = true;
            }
        }
        let reentrant = reachable(module, graph, &entered_any_time, |_| true);
        let roots = select(module, |symbol| {
            is_main(module, symbol)
                || (graph.address_taken[symbol] && !entered_any_time[symbol])
                || (scope == Scope::Part && module.symbols[symbol].linkage == Linkage::Exported)
        });
        let may_copy = |symbol: Symbol| {
            module.final_body(symbol).is_some_and(|body| {
                // Two copies of assembly would define its labels twice.
                let unique = assembly(body).any(|text| text.contains(':')) && reentrant[symbol];
                !unique && !body.attributes.naked && body.attributes.interrupt.is_none()
            })
        };
        let main_line = reachable(module, graph, &roots, may_copy);
        Contexts {
            address_taken: graph.address_taken.clone(),
            entered_any_time,
            reentrant,
            main_line,
        }
    }
}

fn select(module: &Module, test: impl Fn(Symbol) -> bool) -> IdVec<Symbol, bool> {
    module.symbols.ids().map(test).collect()
}

fn is_main(module: &Module, symbol: Symbol) -> bool {
    let is_plain = module
        .final_body(symbol)
        .is_some_and(|body| !body.attributes.naked && body.attributes.interrupt.is_none());
    is_plain
        && module.symbols[symbol].name() == "main"
        && module.symbols[symbol].linkage == Linkage::Exported
}

fn is_visible(module: &Module, symbol: Symbol) -> bool {
    let special = |body: &Function| body.attributes.interrupt.is_some() || body.attributes.naked;
    !module.symbols[symbol].is_private() || module.functions.get(&symbol).is_some_and(special)
}

/// The functions with a body to emit that direct calls lead to from `roots`, through those that
/// `admit` accepts.
fn reachable(
    module: &Module,
    graph: &CallGraph,
    roots: &IdVec<Symbol, bool>,
    admit: impl Fn(Symbol) -> bool,
) -> IdVec<Symbol, bool> {
    let mut reached = select(module, |_| false);
    let mut pending: Vec<Symbol> = module.symbols.ids().filter(|&symbol| roots[symbol]).collect();
    while let Some(symbol) = pending.pop() {
        let emitted = module.functions.contains_key(&symbol)
            && module.symbols[symbol].linkage != Linkage::InlineOnly;
        if emitted && !reached[symbol] && admit(symbol) {
            reached[symbol] = true;
            pending.extend(&graph.callees[symbol]);
        }
    }
    reached
}

/// The text of each inline assembly statement.
pub fn assembly(function: &Function) -> impl Iterator<Item = &str> {
    function.instructions().filter_map(|(_, value)| match function.op(value) {
        Op::Asm(asm) => Some(asm.template.as_str()),
        _ => None,
    })
}

/// Whether assembly text has one of these mnemonics.
pub fn mentions(text: &str, mnemonics: &[&str]) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.any(|word| mnemonics.iter().any(|mnemonic| word.eq_ignore_ascii_case(mnemonic)))
}

/// Whether compiled code may carry on with another stack. A naked function is as good as a routine
/// in assembly, which returns to its caller.
fn loads_stack_pointer(module: &Module) -> bool {
    let compiled = module.functions.values().filter(|function| !function.attributes.naked);
    compiled.flat_map(assembly).any(|text| mentions(text, &["lds", "txs"]))
}

/// Whether the module may hand a function's address to assembly, a monitor or a vector.
fn leaks_pointers(module: &Module) -> bool {
    let leaks = |function: &Function| {
        let origin = |mut address| {
            while let Op::Offset { base, .. } = *function.op(address) {
                address = base;
            }
            function.op(address)
        };
        let is_absolute = |address| matches!(origin(address), Op::Const(_));
        let is_code = |value| match function.op(value) {
            Op::Symbol(symbol, _) => module.functions.contains_key(symbol),
            _ => false,
        };
        let copies = |call| {
            let callee = function.direct_callee(call).map(|callee| module.symbols[callee].name());
            matches!(callee, Some("memcpy" | "memmove"))
        };
        function.instructions().any(|(_, value)| match function.op(value) {
            Op::Asm(asm) => !asm.inputs.is_empty() || asm.template.contains('_'),
            Op::Call(call) if copies(call) => {
                call.arguments.first().copied().is_some_and(is_absolute)
            }
            Op::Call(call) => is_absolute(call.callee),
            &Op::Copy { to, .. } => is_absolute(to),
            // An address that is taken apart may be stored a byte at a time.
            &Op::Unary { value, .. } => is_code(value),
            &Op::Store { address, value, access } => {
                let reaches_outside = match origin(address) {
                    Op::Const(_) => true,
                    origin => access.volatile && !origin.is_constant(),
                };
                function.ty(value) != Type::I8
                    && function.as_const(value).is_none()
                    && reaches_outside
            }
            _ => false,
        })
    };
    let publishes = |data: &kiln_ir::SymbolData| !data.is_private() && data.data().is_some();
    !module.assembly.is_empty()
        || module.functions.values().any(leaks)
        || module.symbols.iter().any(|(_, data)| publishes(data))
}
