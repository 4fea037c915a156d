#include "scanner.h"

static bool read_real(struct scanner *s)
{
    unsigned char bytes[sizeof(double)];
    unsigned char size = s->modifier == 'l' || s->modifier == 'L' ? sizeof(double) : sizeof(float);
    size_t end = __kiln_parse_real(s, bytes, size);

    /* Bytes that were taken cannot go back, so "1e+" matches nothing. */
    if (!end || end != s->count)
        return false;
    while (s->target && size--)
        ((unsigned char *)s->target)[size] = bytes[size];
    return true;
}

void __kiln_scan_full(struct scanner *s)
{
    while (__kiln_next_field(s)) {
        char letter = lower_letter(s->letter);
        bool is_real = letter == 'a' || (letter >= 'e' && letter <= 'g');
        if (!(is_real ? read_real(s) : __kiln_read_basic(s)))
            return;
        count_match(s);
    }
}
