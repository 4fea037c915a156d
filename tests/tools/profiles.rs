//! Builds that a profile guides.

use super::Folder;

/// A macro hides on one line which of two calls is the busy one.
const PROGRAM: &str = r#"#include <stdio.h>
static volatile unsigned noise;
#define MIX(x) x = x * 31 + noise; x ^= x >> 3; x += x << 5; x ^= noise; x = x * 7 + noise;
static unsigned usual(unsigned x) { MIX(x) MIX(x) return x; }
static unsigned seldom(unsigned x) { MIX(x) x++; MIX(x) return x; }
#define STEP(x, i) ((i) == 12345 + noise ? seldom(x) : usual(x))
int main(void)
{
    unsigned x = usual(1) + seldom(2);
    for (unsigned i = 0; i < 500; i++)
        x = STEP(x, i);
    printf("%u %g\n", x, x / 7.0);
    return 0;
}
"#;

fn profiled(target: &str) -> (Folder, String) {
    let folder = Folder::with(&[]);
    folder.write("a.c", PROGRAM);
    let (status, printed) = folder.shell(&format!(
        "kiln-cc --target {target} a.c -o a.elf; kiln-sim a.elf --profile a.profile 2>/dev/null"
    ));
    assert_eq!(status, Some(0), "{printed}");
    (folder, printed)
}

#[test]
fn a_guided_build_computes_the_same_and_keeps_its_lines() {
    for target in ["psm3d", "mc6800"] {
        let (folder, printed) = profiled(target);
        let build = format!("kiln-cc --target {target} a.c -fprofile-use=a.profile");
        let script = format!(
            "{build} -o b.elf; {build} -Wl,--profile,a.profile -o c.elf; cmp b.elf c.elf; \
             kiln-sim b.elf --profile b.profile 2>/dev/null"
        );
        assert_eq!(folder.shell(&script), (Some(0), printed));
        let profile = kiln_image::Profile::parse(&folder.read("b.profile")).unwrap();
        let lines = profile.lines.iter().filter(|line| line.file == "a.c").map(|line| line.line);
        assert!(matches!(lines.max(), Some(12..=14)));
    }
}

#[test]
fn the_counts_tell_the_branches_of_a_macro_apart() {
    let (folder, _) = profiled("psm3d");
    let (_, remarks) =
        folder.shell("kiln-cc --target psm3d a.c -fprofile-use=a.profile -Rpass=inline");
    assert!(remarks.contains("a.c:11: remark: `usual` inlined"), "{remarks}");
    assert!(!remarks.contains("a.c:11: remark: `seldom` inlined"), "{remarks}");
}

#[test]
fn an_edited_function_is_reported_as_stale() {
    let (folder, printed) = profiled("psm3d");
    folder.write("a.c", PROGRAM.replace("return 0", "noise = 1; noise = 2; return 0"));
    let (status, output) = folder.shell("kiln-cc --target psm3d a.c -fprofile-use=a.profile --run");
    assert_eq!(status, Some(0));
    assert!(
        output.contains("the profile is stale for `main`") && output.starts_with(&printed),
        "{output}"
    );
}
