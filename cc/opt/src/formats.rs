//! Sends each call of the `printf` and `scanf` families to the smallest engine that can do its job,
//! so that a program links only the formats that it uses.
//!
//! The library has each function once more for each lesser engine, with the same parameters:
//! `printf("%d", n)` becomes `__kiln_printf_plain("%d", n)`. The standard names can do everything,
//! so whatever this pass cannot see or judge stays right. It needs only one unit at a time, and so
//! works at every level and without whole-program optimization.
//!
//! A unit that defines one of these functions gives it the lesser names too. The program's own
//! `printf` thus gets the calls from all its units. The driver does the same for assembly.
//!
//! A wrapper round `vprintf` hides its formats. For that case [`drop_unused_float`] looks at the
//! whole program instead.

use crate::ipo::calls::direct_call;
use crate::runner::{Outcome, Runner};
use crate::{constant_data, library};
use kiln_ir::analysis::CallGraph;
use kiln_ir::{
    Block, Call, Definition, Function, Linkage, Module, Op, Symbol, Symbols, Type, Value,
};

/// What a format needs. `libc/src/printf/printer.h` and `scanf/scanner.h` define the engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Engine {
    Text,
    Plain,
    Integer,
    Float,
}

impl Engine {
    fn name_for(self, function: &str) -> String {
        let suffix = match self {
            Engine::Text => "text",
            Engine::Plain => "plain",
            Engine::Integer => "integer",
            Engine::Float => "float",
        };
        format!("__kiln_{function}_{suffix}")
    }
}

struct Entry {
    name: &'static str,
    /// The index of the format among the arguments.
    format: usize,
    prints: bool,
}

const ENTRIES: &[Entry] = &[
    Entry { name: "printf", format: 0, prints: true },
    Entry { name: "fprintf", format: 1, prints: true },
    Entry { name: "sprintf", format: 1, prints: true },
    Entry { name: "snprintf", format: 2, prints: true },
    Entry { name: "scanf", format: 0, prints: false },
    Entry { name: "fscanf", format: 1, prints: false },
    Entry { name: "sscanf", format: 1, prints: false },
];

impl Entry {
    fn engines(&self) -> &'static [Engine] {
        match (self.name, self.prints) {
            ("printf", _) => &[Engine::Text, Engine::Plain, Engine::Integer, Engine::Float],
            (_, true) => &[Engine::Plain, Engine::Integer, Engine::Float],
            (_, false) => &[Engine::Plain, Engine::Integer],
        }
    }

    /// The library's own definition is the one that calls this.
    fn full_engine(&self) -> &'static str {
        if self.prints { "__kiln_print_full" } else { "__kiln_scan_full" }
    }

    /// The least engine that takes every conversion in `format`, unless only the full one does.
    fn engine_for(&self, format: &[u8]) -> Option<Engine> {
        let conversions = conversions(format, self.prints)?;
        let plain: &[u8] = if self.prints { b"diuxcs" } else { b"du" };
        self.engines().iter().copied().find(|engine| match engine {
            Engine::Text => !format.contains(&b'%'),
            Engine::Plain => conversions.iter().all(|c| c.is_bare && plain.contains(&c.letter)),
            Engine::Integer => conversions.iter().all(|c| b"diouxXbcspn[".contains(&c.letter)),
            Engine::Float => conversions.iter().all(|c| b"aAeEfFgG".contains(&c.letter)),
        })
    }
}

struct Conversion {
    letter: u8,
    /// Nothing stands between the `%` and the letter.
    is_bare: bool,
}

/// The conversions in a format, without `%%`. There are none to give if the last is cut short.
fn conversions(mut format: &[u8], prints: bool) -> Option<Vec<Conversion>> {
    let mut found = Vec::new();
    while let Some(start) = format.iter().position(|&byte| byte == b'%') {
        let rest = &format[start + 1..];
        let length = rest.iter().position(|byte| !b"-+ #0123456789.*hljztL".contains(byte))?;
        let conversion = Conversion { letter: rest[length], is_bare: length == 0 };
        format = &rest[length + 1..];
        if conversion.letter == b'[' && !prints {
            let members = format.strip_prefix(b"^").unwrap_or(format).get(1..)?;
            format = &members[members.iter().position(|&byte| byte == b']')? + 1..];
        }
        if conversion.letter != b'%' || !conversion.is_bare {
            found.push(conversion);
        }
    }
    Some(found)
}

/// The other names by which compiled code may call `function`, and which a definition of it must bear.
pub fn lesser_names(function: &str) -> Vec<String> {
    let entry = ENTRIES.iter().find(|entry| entry.name == function);
    entry.map_or(&[][..], Entry::engines).iter().map(|engine| engine.name_for(function)).collect()
}

/// Redirects the unit's calls. With `redirect` off, only its definitions get their other names.
pub fn choose_engines(module: &mut Module, redirect: bool) {
    for entry in ENTRIES {
        let Some(symbol) = module.symbols.find(entry.name) else { continue };
        if module.symbols[symbol].is_defined() {
            add_aliases(&mut module.symbols, entry, symbol);
        } else if redirect && module.symbols[symbol].linkage == Linkage::Exported {
            for function in module.functions.values_mut() {
                redirect_calls(function, &mut module.symbols, entry, symbol);
            }
        }
    }
}

fn add_aliases(symbols: &mut Symbols, entry: &Entry, symbol: Symbol) {
    let linkage = symbols[symbol].linkage;
    let is_public = matches!(linkage, Linkage::Exported | Linkage::Weak);
    if !is_public || symbols.find(entry.full_engine()).is_some() {
        return;
    }
    let target = match symbols[symbol].definition {
        Definition::Alias(target) => target,
        _ => symbol,
    };
    for engine in entry.engines() {
        let alias = symbols.declare_global(&engine.name_for(entry.name));
        symbols[alias].definition = Definition::Alias(target);
        symbols[alias].linkage = linkage;
    }
}

fn redirect_calls(function: &mut Function, symbols: &mut Symbols, entry: &Entry, callee: Symbol) {
    let choice = |(_, value)| {
        let (call, _) = direct_call(function, value).filter(|&(_, called)| called == callee)?;
        Some((value, engine_for_call(function, symbols, entry, call)?))
    };
    let choices: Vec<(Value, Engine)> = function.instructions().filter_map(choice).collect();
    for (value, engine) in choices {
        let symbol = library::declare(symbols, &engine.name_for(entry.name));
        let address = function.symbol_address(symbol, 0);
        if let Op::Call(call) = function.op_mut(value) {
            call.callee = address;
        }
    }
}

fn engine_for_call(
    function: &Function,
    symbols: &Symbols,
    entry: &Entry,
    call: &Call,
) -> Option<Engine> {
    let format = *call.arguments.get(entry.format)?;
    if let Some(text) = constant_string(function, symbols, format) {
        return entry.engine_for(text);
    }
    // Whatever the format turns out to be, it cannot print a double that was not passed.
    (entry.prints && !passes_double(function, call)).then_some(Engine::Integer)
}

fn passes_double(function: &Function, call: &Call) -> bool {
    call.arguments.iter().any(|&argument| function.ty(argument) == Type::F64)
}

fn constant_string<'a>(
    function: &Function,
    symbols: &'a Symbols,
    address: Value,
) -> Option<&'a [u8]> {
    let Op::Symbol(symbol, offset) = *function.op(address) else { return None };
    let is_final = symbols[symbol].linkage != Linkage::Weak;
    constant_data::string(symbols[symbol].data().filter(|data| data.read_only && is_final)?, offset)
}

/// Takes floating point out of the full engine, if no `double` can be among its arguments.
pub fn drop_unused_float(module: &mut Module, _: &mut Runner) -> Outcome {
    let Some(converter) = module.symbols.find("__kiln_convert_float") else { return Ok(()) };
    if !module.functions.contains_key(&converter)
        || module.functions.values().any(|function| passes_variable_double(module, function))
        || !is_reached_only_from_inside(module, converter)
    {
        return Ok(());
    }
    for function in module.functions.values_mut() {
        let converts = |&(_, value): &(Block, Value)| {
            direct_call(function, value).is_some_and(|(_, callee)| callee == converter)
        };
        for (block, call) in function.instructions().filter(converts).collect::<Vec<_>>() {
            function.blocks[block].instructions.retain(|&value| value != call);
        }
    }
    Ok(())
}

fn is_variadic(function: &Function) -> bool {
    function.convention.fixed_arguments.is_some()
}

/// The callee decides, since old C may call a variadic function with no prototype in sight.
fn passes_variable_double(module: &Module, function: &Function) -> bool {
    function.instructions().any(|(_, value)| {
        let Op::Call(call) = function.op(value) else { return false };
        let callee = function.direct_callee(call).and_then(|symbol| module.functions.get(&symbol));
        passes_double(function, call)
            && (call.convention.fixed_arguments.is_some() || callee.is_some_and(is_variadic))
    })
}

/// Whether each chain of calls to `symbol` starts its argument list in a variadic function that only
/// this module's direct calls can enter.
fn is_reached_only_from_inside(module: &Module, symbol: Symbol) -> bool {
    let graph = CallGraph::new(module);
    let mut chain = vec![symbol];
    let mut done = 0;
    while let Some(&callee) = chain.get(done) {
        done += 1;
        let function = &module.functions[&callee];
        let is_open = graph.address_taken[callee] || function.attributes.interrupt.is_some();
        if is_open || !module.symbols[callee].is_private() {
            return false;
        }
        for &caller in module.functions.keys().filter(|_| !is_variadic(function)) {
            if graph.callees[caller].contains(&callee) && !chain.contains(&caller) {
                chain.push(caller);
            }
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::{ENTRIES, Engine};

    fn engine(name: &str, format: &str) -> Option<Engine> {
        ENTRIES.iter().find(|entry| entry.name == name).unwrap().engine_for(format.as_bytes())
    }

    #[test]
    fn printing_takes_the_least_engine() {
        assert_eq!(engine("printf", "text\n"), Some(Engine::Text));
        assert_eq!(engine("sprintf", "text\n"), Some(Engine::Plain));
        assert_eq!(engine("printf", "100%%f"), Some(Engine::Plain));
        assert_eq!(engine("printf", "%d %s %c %x"), Some(Engine::Plain));
        assert_eq!(engine("printf", "%d %02x"), Some(Engine::Integer));
        assert_eq!(engine("printf", "%lld"), Some(Engine::Integer));
        assert_eq!(engine("printf", "%6.1f %Lg"), Some(Engine::Float));
        assert_eq!(engine("printf", "%d %f"), None);
    }

    #[test]
    fn scanning_skips_the_members_of_a_set() {
        assert_eq!(engine("scanf", "%d,%u"), Some(Engine::Plain));
        assert_eq!(engine("scanf", "%x"), Some(Engine::Integer));
        assert_eq!(engine("scanf", "%[^]%f]"), Some(Engine::Integer));
        assert_eq!(engine("scanf", "%[%]%f"), None);
    }

    #[test]
    fn a_format_that_is_not_understood_keeps_the_full_engine() {
        for format in ["%", "%5", "%y", "%5%", "%1$f"] {
            assert_eq!(engine("printf", format), None, "{format}");
        }
    }
}
