#include <stdbool.h>
#include <string.h>

#include "heap.h"

/* Makes a block at least `size` bytes long where it lies, if what follows it is unused. */
static bool extend(struct block *block, size_t size)
{
    size_t old_size = block_size(block);
    struct block *after = block_at(block, old_size);

    if (size <= old_size)
        return true;
    size_t missing = size - old_size;
    if ((char *)after == __kiln_heap_top) {
        if (!__kiln_grow_heap(missing))
            return false;
        block->tag += missing;
        return true;
    }
    if (!(after->tag & IS_FREE) || block_size(after) < missing)
        return false;
    unlink_block(after);
    block->tag += block_size(after);
    block_at(after, block_size(after))->tag -= FOLLOWS_FREE;
    return true;
}

void *realloc(void *memory, size_t request)
{
    if (!memory)
        return malloc(request);

    struct block *block = block_of(memory);
    size_t size = size_for(request);
    if (size && extend(block, size)) {
        __kiln_trim_block(block, size);
        return memory;
    }
    void *moved = malloc(request);
    if (moved) {
        memcpy(moved, memory, block_size(block) - HEADER_SIZE);
        free(memory);
    }
    return moved;
}
