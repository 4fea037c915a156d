//! The system's allocator for a small job, and mimalloc for a large one.
//!
//! mimalloc keeps a huge function's blocks together in memory, which takes a third off the time. But it
//! clears megabytes before its first allocation, which would add a quarter to a small file's.

#![expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};

use mimalloc::MiMalloc;

#[global_allocator]
static ALLOCATOR: BySize = BySize { is_large: AtomicBool::new(false) };

/// From now on, new blocks come from mimalloc. Call it before any other thread has work.
pub fn expect_large_job() {
    ALLOCATOR.is_large.store(true, Ordering::Relaxed);
}

struct BySize {
    is_large: AtomicBool,
}

impl BySize {
    fn is_large(&self) -> bool {
        self.is_large.load(Ordering::Relaxed)
    }

    fn is_from_mimalloc(&self, block: *mut u8) -> bool {
        // SAFETY: this only looks the address up in a table, and takes any pointer.
        self.is_large() && unsafe { mimalloc::sys::mi_any_heap_contains(block.cast()) }
    }
}

// SAFETY: each call is handed on unchanged, and a block always goes back to the allocator that made it.
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { if self.is_large() { MiMalloc.alloc(layout) } else { System.alloc(layout) } }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        match self.is_large() {
            true => unsafe { MiMalloc.alloc_zeroed(layout) },
            false => unsafe { System.alloc_zeroed(layout) },
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match self.is_from_mimalloc(block) {
            true => unsafe { MiMalloc.dealloc(block, layout) },
            false => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match self.is_from_mimalloc(block) {
            true => unsafe { MiMalloc.realloc(block, layout, size) },
            false => unsafe { System.realloc(block, layout, size) },
        }
    }
}
