#include <errno.h>

#include "heap.h"

/* What a stack that has outgrown its reserve keeps below it. */
#define STACK_MARGIN (32 * sizeof(void *))

extern char __heap_start[], __heap_end[];

/* The simulator reads it by name, to catch a stack that grows into the heap. */
__attribute__((__used__)) char *__kiln_heap_top;

/* Weak: a program that frees nothing needs no free lists. */
struct block *__kiln_reuse_block(size_t size) __attribute__((__weak__));

void *__kiln_grow_heap(size_t size)
{
    uintptr_t top = (uintptr_t)__kiln_heap_top;
    uintptr_t end = (uintptr_t)__heap_end;
    uintptr_t stack = (uintptr_t)__builtin_frame_address(0);

    /* The bytes after each header start on a granule. */
    if (!top)
        top = (((uintptr_t)__heap_start + HEADER_SIZE + GRANULE - 1) & -GRANULE) - HEADER_SIZE;
    /* A stack below the top is a task's own, in static or allocated memory. */
    if (stack > top && stack - STACK_MARGIN < end)
        end = stack - STACK_MARGIN;
    if (end < top || size > end - top)
        return NULL;
    __kiln_heap_top = (char *)(top + size);
    return (void *)top;
}

void *malloc(size_t request)
{
    size_t size = size_for(request);
    struct block *block;

    if (size) {
        if (__kiln_reuse_block && (block = __kiln_reuse_block(size)))
            return &block->next;
        if ((block = __kiln_grow_heap(size))) {
            block->tag = size;
            return &block->next;
        }
    }
    errno = ENOMEM;
    return NULL;
}
