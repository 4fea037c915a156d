//! What every tool says about itself.

use crate::Folder;

fn tools() -> Vec<String> {
    let mains = std::fs::read_dir("src/bin").unwrap().map(|entry| entry.unwrap().path());
    mains.map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned()).collect()
}

#[test]
fn each_tool_has_a_version_examples_a_manual_and_completions() {
    let folder = Folder::with(&[]);
    for tool in tools() {
        let answer = |options| folder.run(&format!("{tool} {options}"));
        assert_eq!(answer("--version"), format!("{tool} {}\n", env!("CARGO_PKG_VERSION")));
        assert!(answer("--help").contains(&format!("Examples:\n  {tool} ")), "{tool}");
        assert!(!answer("--help").starts_with("Usage"), "{tool} does not say what it is");
        assert!(answer("--generate man").contains(&format!(".TH {tool} 1")), "{tool}");
        for shell in ["--generate bash", "--generate zsh", "--generate fish"] {
            assert!(answer(shell).contains("version"), "{tool} {shell}");
        }
        folder.fails(&format!("{tool} --generate tcsh"), "possible values");
    }
    for tool in ["kiln-cc", "kiln-as"] {
        assert!(
            folder.run(&format!("{tool} --generate bash")).contains("\"psm3d mc6800"),
            "{tool}"
        );
    }
}
