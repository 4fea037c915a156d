/*
 * The heap: blocks with boundary tags, so that freeing merges with both neighbours in constant
 * time. Blocks tile the memory from `__heap_start` up to the top, and the rest is untouched.
 *
 * Invariants: no two free blocks are neighbours; the block just under the top is in use; each free
 * block is in the list for its size and repeats that size in its last word.
 */
#ifndef HEAP_H
#define HEAP_H

#include <stdint.h>
#include <stdlib.h>

/* A block in use has only `tag`; the caller's bytes start at `next`. */
struct __attribute__((__may_alias__)) block {
    size_t tag;          /* the size of the whole block, and the flags */
    struct block *next;  /* in its free list */
    struct block **link; /* the pointer to this block in that list */
};
typedef size_t __attribute__((__may_alias__)) size_word;

#define IS_FREE 1u
#define FOLLOWS_FREE 2u
#define GRANULE ((size_t)4)
#define HEADER_SIZE sizeof(size_t)
#define SMALLEST_BLOCK (sizeof(struct block) + sizeof(size_word))

/* One list is the least code. A large memory holds so many blocks that it needs more. */
#if __SIZEOF_POINTER__ == 2 || defined(__OPTIMIZE_SIZE__)
#define LIST_COUNT 1
#else
#define LIST_COUNT 48
#endif

extern char *__kiln_heap_top;
extern struct block *__kiln_free_lists[LIST_COUNT];

/* Lists go up a granule at a time to 128 bytes, and by powers of two from there. */
static inline struct block **list_for(size_t size)
{
    unsigned list = 0;

    if (LIST_COUNT > 1) {
        for (; size >= 256 && list < LIST_COUNT - 33; size /= 2)
            list++;
        list += size < 128 ? size / GRANULE : 32;
    }
    return &__kiln_free_lists[list];
}

static inline size_t block_size(const struct block *block)
{
    return block->tag & -GRANULE;
}

static inline struct block *block_at(void *base, size_t offset)
{
    return (struct block *)((char *)base + offset);
}

static inline struct block *block_of(void *memory)
{
    return (struct block *)((char *)memory - HEADER_SIZE);
}

/* The block size for a request, or 0 if no block could be that large. */
static inline size_t size_for(size_t request)
{
    size_t size = (request + HEADER_SIZE + GRANULE - 1) & -GRANULE;

    if (size < request)
        return 0;
    return size < SMALLEST_BLOCK ? SMALLEST_BLOCK : size;
}

static inline void unlink_block(struct block *block)
{
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
}

/* Takes `size` bytes from the untouched memory. Returns null rather than meet the stack. */
void *__kiln_grow_heap(size_t size);

/* Frees the end of a block in use, if that leaves it `size` bytes and is worth a block. */
void __kiln_trim_block(struct block *block, size_t size);

#endif
