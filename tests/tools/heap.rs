//! The heap and the stack, which share one stretch of memory.

use crate::Folder;

const PROGRAM: &str = "#include <stdlib.h>
    volatile int depth = 400;
    void *volatile kept;
    __attribute__((noinline)) int descend(int n) {
        volatile char frame[8];
        frame[0] = 0;
        return n ? descend(n - 1) + frame[0] : 0;
    }
    int main(void) {
        descend(depth);
        void **last = 0;
        for (void **block; (block = malloc(60)); last = block)
            *block = last;
        kept = last;
    #ifdef FREE
        for (void **next; last; last = next) {
            next = *last;
            free(last);
        }
    #endif
        return descend(depth);
    }";

#[test]
fn a_stack_that_grows_into_the_heap_is_a_fault() {
    let folder = Folder::with(&[]);
    folder.write("heap.c", PROGRAM);
    for options in ["rom6800 -O0", "rom6800 -O2", "spartan3e -O0", "spartan3e -Os"] {
        folder.run(&format!("kiln-cc --board {options} heap.c -DFREE --run"));
        let run = folder.attempt(&format!("kiln-cc --board {options} heap.c --run"));
        let errors = String::from_utf8_lossy(&run.stderr);
        assert!(errors.contains("stack overflow into the heap"), "{options}: {errors}");
        assert_eq!(run.status.code(), Some(125));
    }
}
