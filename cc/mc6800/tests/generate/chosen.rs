//! What the code for small C programs must, and must not, be like.

use kiln_diag::Sources;
use kiln_ir::{CodegenError, CodegenOptions, DataModel, Level, Linkage};
use kiln_mc6800::Mc6800;

use crate::machine;

fn generate(source: &str, options: &CodegenOptions) -> Result<String, CodegenError> {
    let front_end = kiln_c::Options::new(DataModel::MC6800);
    let mut module =
        kiln_c::compile("test.c", source.as_bytes(), &front_end, &mut Sources::default())
            .output
            .unwrap();
    for symbol in module.symbols.ids().filter(|_| options.whole_program) {
        let symbol = &mut module.symbols[symbol];
        if symbol.is_defined() && symbol.name() != "main" {
            symbol.linkage = Linkage::Local;
        }
    }
    let optimizer = kiln_opt::Options {
        level: options.level,
        whole_program: options.whole_program,
        ..Default::default()
    };
    kiln_opt::optimize(&mut module, &Mc6800, &optimizer, |_| {}).unwrap();
    kiln_mc6800::generate(module, options)
}

fn whole(source: &str) -> String {
    generate(source, &machine::options(Level::O2, true)).unwrap()
}

/// The instructions of one function, without labels and directives.
fn body<'a>(assembly: &'a str, name: &str) -> Vec<&'a str> {
    let lines = assembly.lines().skip_while(|line| *line != format!("{name}:"));
    let lines = lines.take_while(|line| !line.contains(".size"));
    let body: Vec<_> = lines
        .filter_map(|line| line.strip_prefix('\t'))
        .filter(|line| !line.starts_with('.'))
        .collect();
    assert!(!body.is_empty(), "there is no {name} in\n{assembly}");
    body
}

fn uses_static_temporaries(body: &[&str]) -> bool {
    body.iter()
        .any(|line| ["locals", "indices", "__h", " __mul"].iter().any(|name| line.contains(name)))
}

#[test]
fn a_byte_sum_stays_in_registers() {
    let cycles = |count: u32| {
        let source = format!(
            "unsigned char data[{count}] = {{1}}; volatile char sink;
            long long main(void) {{
                unsigned sum = 0;
                data[sink] = 2;
                for (int i = 0; i < {count}; i++) sum += data[i];
                return sum;
            }}"
        );
        machine::run(&generate(&source, &machine::options(Level::Os, true)).unwrap())
            .unwrap()
            .cycles
    };
    // addb 0,x; adca #0; inx; cpx #end; bne
    assert_eq!(cycles(2000) - cycles(1000), 18 * 1000);
}

#[test]
fn a_volatile_zero_is_stored_without_being_read() {
    let assembly =
        whole("int main(void) { *(volatile char *)0x8005 = 0; ++*(volatile char *)0x8004; }");
    let accesses: Vec<_> =
        body(&assembly, "_main").into_iter().filter(|line| line.contains("$800")).collect();
    let mnemonics: Vec<_> = accesses.iter().map(|line| &line[..3]).collect();
    assert_eq!(mnemonics, ["sta", "lda", "sta"]);
}

const SHARED: &str = "
    volatile long input, output;
    __attribute__((noinline)) long scale(long a, long b) { while (input) a = a * b + 1; return a; }";

#[test]
fn a_handler_gets_its_own_copy_of_what_it_shares() {
    let assembly = whole(&format!(
        "{SHARED}
        __attribute__((interrupt(\"irq\"))) void handler(void) {{ output = scale(input, input); }}
        int main(void) {{ return scale(input, input); }}"
    ));
    assert!(uses_static_temporaries(&body(&assembly, "_scale")));
    assert!(!uses_static_temporaries(&body(&assembly, "_scale.reentrant")));
    assert!(!uses_static_temporaries(&body(&assembly, "_handler")));
    assert_eq!(body(&assembly, "_handler").last(), Some(&"rti"));
}

#[test]
fn a_function_is_reentrant_once_its_address_can_leave() {
    let is_static = |statement: &str| {
        let main = format!(
            "long (*volatile hook)(long, long) = scale; int main(void) {{ {statement}; return hook(1, 2); }}"
        );
        uses_static_temporaries(&body(&whole(&format!("{SHARED} {main}")), "_scale"))
    };
    assert!(is_static(""));
    assert!(!is_static("*(void **)0xA000 = hook"));
    assert!(!is_static("((void (*)(void *))0xE000)(hook)"));
    assert!(!is_static("__asm__(\"\" : : \"x\"(hook))"));
    assert!(!is_static("__asm__(\"lds #100\")"));
}

#[test]
fn a_separate_object_is_reentrant_under_its_own_names() {
    let options = CodegenOptions { final_code: true, ..machine::options(Level::O2, false) };
    let assembly = generate(SHARED, &options).unwrap();
    assert!(!uses_static_temporaries(&body(&assembly, "_scale")));
    assert!(uses_static_temporaries(&body(&assembly, "_scale.main")));
}

#[test]
fn bad_assembly_operands_are_errors() {
    let message = |statement: &str| {
        let source = format!("volatile int v; int main(void) {{\n {statement}; }}");
        let error = generate(&source, &machine::options(Level::O2, true)).unwrap_err();
        assert_eq!((error.function.as_str(), error.line.line), ("main", 2));
        error.message
    };
    assert_eq!(message("__asm__(\"%0\" : : \"i\"(v))"), "an \"i\" operand is not a constant");
    assert_eq!(
        message("__asm__(\"\" : : \"x\"(v), \"x\"(v))"),
        "no register is left for the constraint \"x\""
    );
    assert_eq!(
        message("__asm__(\"%0\" : : \"r\"(v + 0L))"),
        "the constraint \"r\" does not suit an operand of 4 bytes"
    );
}

#[test]
fn a_plain_load_stays_on_its_side_of_a_volatile_access() {
    let source = "volatile char ack; char data;
        char take(char a) { char x = data + 3; ack = a; return x ^ 5; }";
    let assembly = generate(source, &machine::options(Level::O2, false)).unwrap();
    let position = |name| body(&assembly, "_take").iter().position(|line| line.contains(name));
    assert!(position("_data").unwrap() < position("_ack").unwrap(), "{assembly}");
}

#[test]
fn a_function_whose_address_reaches_a_monitor_is_reentrant() {
    for install in [
        "*(void (**)(void))0xA000 = hook;",
        "*(struct hooks *)0xA000 = hooks;",
        "__builtin_memcpy((void *)0xA000, &hooks, n);",
        "*(char *)0xA000 = (unsigned)hook >> 8; *(char *)0xA001 = (unsigned)hook;",
    ] {
        let assembly = whole(&format!(
            "volatile int n; void hook(void) {{ n = n * n; }}
            const struct hooks {{ void (*each[3])(void); }} hooks = {{ hook, hook, hook }};
            int main(void) {{ {install} }}"
        ));
        assert!(!uses_static_temporaries(&body(&assembly, "_hook")), "{install}\n{assembly}");
    }
}
