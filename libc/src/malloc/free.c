/* The free lists: giving blocks back, and finding one to use again. */
#include "heap.h"

struct block *__kiln_free_lists[LIST_COUNT];

static void release(struct block *block)
{
    size_t size = block_size(block);
    struct block *after = block_at(block, size);

    if (block->tag & FOLLOWS_FREE) {
        size_t before = ((size_word *)block)[-1];
        block = (struct block *)((char *)block - before);
        unlink_block(block);
        size += before;
    }
    if ((char *)after == __kiln_heap_top) {
        __kiln_heap_top = (char *)block;
        return;
    }
    if (after->tag & IS_FREE) {
        unlink_block(after);
        size += block_size(after);
        after = block_at(block, size);
    }
    after->tag |= FOLLOWS_FREE;
    ((size_word *)after)[-1] = size;
    block->tag = size | IS_FREE;

    block->link = list_for(size);
    block->next = *block->link;
    *block->link = block;
    if (block->next)
        block->next->link = &block->next;
}

void free(void *memory)
{
    if (memory)
        release(block_of(memory));
}

void __kiln_trim_block(struct block *block, size_t size)
{
    size_t spare = block_size(block) - size;

    if (spare >= SMALLEST_BLOCK) {
        struct block *rest = block_at(block, size);
        block->tag -= spare;
        rest->tag = spare;
        release(rest);
    }
}

struct block *__kiln_reuse_block(size_t size)
{
    for (struct block **list = list_for(size); list < __kiln_free_lists + LIST_COUNT; list++) {
        for (struct block *block = *list; block; block = block->next) {
            if (block->tag < size)
                continue;
            unlink_block(block);
            block->tag -= IS_FREE;
            block_at(block, block->tag)->tag -= FOLLOWS_FREE;
            __kiln_trim_block(block, size);
            return block;
        }
    }
    return NULL;
}
