//! The code for small cases. `checks/rv64.py` runs whole programs, under QEMU.

use kiln_ir::CodegenOptions;

/// The instructions of a function with this header and body.
fn code(function: &str) -> String {
    let module =
        kiln_ir::text::parse(&format!("layout i64 little\nfunction export @f {function}")).unwrap();
    let text = kiln_rv64::generate(module, &CodegenOptions::default()).unwrap();
    let instructions = text
        .lines()
        .filter_map(|line| line.strip_prefix('\t'))
        .filter(|line| !line.starts_with('.'));
    instructions.map(|line| line.replace('\t', " ")).collect::<Vec<_>>().join("; ")
}

#[test]
fn an_int_is_held_sign_extended() {
    let widened = |extension: &str| {
        code(&format!(
            "-> i64 {{\nb0(%0: i32):\n%1 = add.i32 %0, 1\n%2 = {extension}.i64 %1\nreturn %2\n}}"
        ))
    };
    assert_eq!(widened("sext"), "addiw a0, a0, 1; ret");
    assert_eq!(widened("zext"), "addiw a0, a0, 1; slli a0, a0, 32; srli a0, a0, 32; ret");
}

#[test]
fn a_variable_argument_takes_no_float_register() {
    let passing = |convention: &str| {
        code(&format!(
            "-> void {{\nb0(%0: i64, %1: f64):\ncall.void @g(%0, %1){convention}\nreturn\n}}"
        ))
    };
    assert_eq!(passing(""), "tail g");
    assert_eq!(passing(" variadic 1"), "fmv.x.d a1, fa0; tail g");
}

#[test]
fn a_small_struct_travels_in_the_registers_of_its_fields() {
    let passing = |shape: &str| {
        code(&format!(
            "-> void {{\nb0(%0: i64):\ncall.void @g(%0) passing(aggregate({shape}))\nreturn\n}}"
        ))
    };
    assert_eq!(passing("8 4 0:f32 4:i32"), "flw fa0, 0(a0); lw a0, 4(a0); tail g");
    assert_eq!(passing("8 8"), "ld a0, 0(a0); tail g");
    assert_eq!(passing("24 8"), "tail g");
}

#[test]
fn a_packed_bit_field_is_read_no_further_than_its_struct() {
    let call = "call.void @g(%0) passing(aggregate(7 4 0:f32 4:i32))";
    assert_eq!(
        code(&format!("-> void {{\nb0(%0: i64):\n{call}\nreturn\n}}")),
        "flw fa0, 0(a0); lhu a1, 4(a0); lb a0, 6(a0); slli a0, a0, 16; or a0, a1, a0; tail g"
    );
}
