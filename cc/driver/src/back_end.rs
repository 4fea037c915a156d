//! The table of back ends.

use kiln_ir::{CodegenError, CodegenOptions, DataModel, Module, Target};
use kiln_isa::Arch;

pub struct BackEnd {
    pub model: DataModel,
    pub target: fn(&CodegenOptions) -> Box<dyn Target>,
    pub generate: fn(Module, &CodegenOptions) -> Result<String, CodegenError>,
    /// What `-fno-NAME` turns off in it.
    pub switches: &'static [&'static str],
    /// The macros that tell a program its target, each as `-D` would give it.
    pub macros: &'static [&'static str],
    /// What a C name starts with in assembly.
    pub prefix: &'static str,
    /// The address below which data can be reached with shorter code, if the back end can make use of that.
    pub low_data_end: Option<u32>,
}

impl BackEnd {
    pub const RV64: BackEnd = BackEnd {
        model: kiln_rv64::DATA_MODEL,
        target: |options| Box::new(kiln_rv64::Rv64::new(options)),
        generate: kiln_rv64::generate,
        switches: kiln_rv64::SWITCHES,
        macros: &[
            "__riscv",
            "__riscv_xlen=64",
            "__riscv_flen=64",
            "__riscv_float_abi_double",
            "__riscv_mul",
            "__riscv_div",
            "__riscv_muldiv",
            "__riscv_compressed",
            "__riscv_cmodel_medany",
            "__LP64__",
            "_LP64",
        ],
        prefix: "",
        low_data_end: None,
    };

    pub fn of(arch: Arch) -> BackEnd {
        match arch {
            Arch::Psm3d => BackEnd {
                model: DataModel::PSM3D,
                target: |options| Box::new(kiln_psm3d::Psm3d::new(options)),
                generate: kiln_psm3d::generate,
                switches: kiln_psm3d::SWITCHES,
                macros: &["__PSM3D__"],
                prefix: arch.c_prefix(),
                low_data_end: Some(0x8000),
            },
            Arch::Mc6800 => BackEnd {
                model: DataModel::MC6800,
                target: |_| Box::new(kiln_mc6800::Mc6800),
                generate: kiln_mc6800::generate,
                switches: kiln_mc6800::SWITCHES,
                macros: &["__MC6800__"],
                prefix: arch.c_prefix(),
                low_data_end: None,
            },
        }
    }
}
