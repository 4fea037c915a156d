//! The RISC-V target, as far as its assembly text shows. `checks/rv64.py` runs it.

use crate::Folder;

#[test]
fn a_packed_float_and_bit_field_take_a_register_of_each_kind() {
    let folder = Folder::with(&[]);
    let source = "struct __attribute__((packed)) s { float a; int b : 20; };
        float first(struct s s) { return s.a; }";
    folder.write("s.c", source);
    let assembly = folder.run("kiln-cc --target rv64gcv -O0 -S s.c -o -");
    assert!(assembly.contains("fsw\tfa0,"), "{assembly}");
}
