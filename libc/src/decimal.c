#include "decimal.h"

/* Puts digits in front. They are given from the last to the first. */
static void push_front(struct decimal *d, const unsigned char *digits, unsigned char added)
{
    while (d->count > DECIMAL_DIGITS - added)
        d->truncated |= d->digits[--d->count] != 0;
    for (unsigned char *p = d->digits + d->count; p != d->digits; p--)
        p[added - 1] = p[-1];
    d->count += added;
    d->point += added;
    for (unsigned char *p = d->digits; added;)
        *p++ = digits[--added];
}

void __kiln_decimal_append(struct decimal *d, unsigned char bits, unsigned low)
{
    unsigned char *p = d->digits + d->count, front[3 * sizeof low], added = 0;

    while (p != d->digits || low) {
        if (p != d->digits)
            low += (unsigned)p[-1] << bits;
        unsigned carry = low / 10;
        unsigned char digit = low - carry * 10;
        low = carry;
        if (p != d->digits)
            *--p = digit;
        else
            front[added++] = digit;
    }
    if (added)
        push_front(d, front, added);
}

/* Long division by 2^bits. The quotient overwrites digits that have been read. */
static void shift_right(struct decimal *d, unsigned char bits)
{
    unsigned remainder = 0, mask = (1u << bits) - 1;
    int count = d->count, written = 0;

    for (int read = 0; read < count || remainder; read++) {
        remainder = remainder * 10 + (read < count ? d->digits[read] : 0);
        unsigned char digit = remainder >> bits;
        remainder &= mask;
        if (!written && !digit)
            d->point--;
        else if (written < DECIMAL_DIGITS)
            d->digits[written++] = digit;
        else if (digit)
            d->truncated = true;
    }
    d->count = written;
}

void __kiln_decimal_scale(struct decimal *d, int exponent)
{
    for (;;) {
        while (d->count && !d->digits[d->count - 1])
            d->count--;
        if (!exponent || !d->count)
            return;
        int bits = exponent < 0 ? -exponent : exponent;
        if (bits > DECIMAL_STEP)
            bits = DECIMAL_STEP;
        if (exponent < 0) {
            shift_right(d, bits);
            exponent += bits;
        } else {
            __kiln_decimal_append(d, bits, 0);
            exponent -= bits;
        }
    }
}

bool __kiln_decimal_rounds_up(const struct decimal *d, int count)
{
    unsigned char next = decimal_digit(d, count);

    if (next == 5 && count + 1 == d->count && !d->truncated)
        return decimal_digit(d, count - 1) & 1;
    return next >= 5;
}
