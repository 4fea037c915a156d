/* %a %e %f and %g, exact at any precision. No floating-point arithmetic is involved. */
#include "../characters.h"
#include "../decimal.h"
#include "../length.h"
#include "printer.h"

#define FRACTION_NIBBLES 13
#define EXPONENT_BIAS 1023
#define EXPONENT_ALL_ONES 0x7FF

/* A double taken apart: NIBBLE0.NIBBLE1... in hexadecimal, times 2^exponent. */
struct parts {
    bool negative;
    int exponent;
    unsigned char nibbles[1 + FRACTION_NIBBLES];
};

static void take_apart(double value, struct parts *parts)
{
    union {
        double value;
        unsigned char bytes[8];
    } number = { value };
    unsigned char *nibble = parts->nibbles + FRACTION_NIBBLES;

    for (unsigned char i = 0; i < 7; i++) {
        unsigned char byte = number.bytes[BYTE_INDEX(i, 8)];
        *nibble-- = byte & 15;
        *nibble = byte >> 4;
        if (i < 6)
            nibble--;
    }
    unsigned char top = number.bytes[BYTE_INDEX(7, 8)];
    int biased = (top & 0x7F) << 4 | *nibble;
    parts->negative = top >> 7;
    parts->exponent = (biased ? biased : 1) - EXPONENT_BIAS;
    *nibble = biased != 0;
}

/* The count of nibbles, without zeros at the end. */
static int significant_nibbles(const struct parts *parts)
{
    int count = 1 + FRACTION_NIBBLES;

    while (count && !parts->nibbles[count - 1])
        count--;
    return count;
}

/* Keeps `count` digits, after adding one to the last of them if `up`. */
static void cut(struct decimal *d, int count, bool up, unsigned char base)
{
    if (count >= d->count)
        return;
    if (count < 0)
        count = 0;
    while (count && d->digits[count - 1] == (up ? base - 1 : 0))
        count--;
    if (up && count) {
        d->digits[count - 1]++;
    } else if (up) {
        d->digits[count++] = 1;
        d->point++;
    }
    d->count = count;
}

static void round_decimal(struct decimal *d, int count)
{
    cut(d, count, __kiln_decimal_rounds_up(d, count), 10);
}

/* Writes the marker, the sign and at least `least` digits backwards, and returns their start. */
static char *write_exponent(char *end, char marker, int exponent, signed char least)
{
    unsigned rest = exponent < 0 ? -exponent : exponent;

    do {
        *--end = '0' + rest % 10;
        rest /= 10;
    } while (--least > 0 || rest);
    *--end = exponent < 0 ? '-' : '+';
    *--end = marker;
    return end;
}

/* Prints the digits before `d->point`, `p->precision` more after it, and the suffix. */
static void print_digits(struct printer *p, const char *prefix, const struct decimal *d,
                         const char *suffix)
{
    int whole = d->point > 0 ? d->point : 1;
    bool has_point = p->precision || p->flags & ALTERNATE;
    int length = whole + has_point + p->precision;

    for (const char *c = suffix; *c; c++)
        length++;
    __kiln_open_field(p, prefix, length);
    for (int i = -whole; i < p->precision; i++) {
        __kiln_emit(p, digit_character(p, decimal_digit(d, d->point + i)));
        if (i == -1 && has_point)
            __kiln_emit(p, '.');
    }
    __kiln_emit_text(p, suffix);
}

/* Sets the digits and the precision for %a, and returns the exponent. */
static int lay_out_hexadecimal(struct printer *p, const struct parts *parts, struct decimal *d)
{
    d->count = significant_nibbles(parts);
    d->point = 1;
    for (int i = 0; i < d->count; i++)
        d->digits[i] = parts->nibbles[i];
    int exponent = d->count ? parts->exponent : 0;

    if (p->precision < 0)
        p->precision = d->count ? d->count - 1 : 0;
    if (p->precision < d->count - 1) {
        int kept = p->precision + 1;
        unsigned char next = d->digits[kept];
        bool tie = next == 8 && kept + 1 == d->count;
        cut(d, kept, tie ? d->digits[kept - 1] & 1 : next >= 8, 16);
    }
    return exponent;
}

/* Rounds for %g, sets the precision, and returns the letter of the style that it comes to. */
static char choose_style(struct printer *p, struct decimal *d)
{
    int digits = p->precision ? p->precision : 1;

    round_decimal(d, digits);
    bool fixed = d->point > -4 && d->point <= digits;
    if (!(p->flags & ALTERNATE))
        digits = d->count;
    digits -= fixed ? d->point : 1;
    p->precision = digits > 0 ? digits : 0;
    return fixed ? 'f' : 'e';
}

static void to_decimal(const struct parts *parts, struct decimal *d)
{
    int count = significant_nibbles(parts);

    for (int i = 0; i < count;) {
        unsigned char bits = 0;
        unsigned low = 0;
        for (; bits < DECIMAL_STEP && i < count; bits += 4)
            low = low << 4 | parts->nibbles[i++];
        __kiln_decimal_append(d, bits, low);
    }
    __kiln_decimal_scale(d, parts->exponent - 4 * (count - 1));
    if (!count)
        d->point = 1;
}

static void print_finite(struct printer *p, const struct parts *parts, char *prefix, char *end)
{
    struct decimal d;
    char exponent_text[8], *suffix = exponent_text + sizeof exponent_text - 1;
    char style = lower_letter(p->letter), letter_case = p->letter & ('a' - 'A');

    *suffix = '\0';
    decimal_clear(&d);
    if (style == 'a') {
        *end++ = '0';
        *end++ = 'X' | letter_case;
        suffix = write_exponent(suffix, 'P' | letter_case, lay_out_hexadecimal(p, parts, &d), 1);
    } else {
        to_decimal(parts, &d);
        if (p->precision < 0)
            p->precision = 6;
        if (style == 'g')
            style = choose_style(p, &d);
        round_decimal(&d, p->precision + (style == 'f' ? d.point : 1));
        if (style == 'e') {
            suffix = write_exponent(suffix, 'E' | letter_case, d.point - 1, 2);
            d.point = 1;
        }
    }
    *end = '\0';
    print_digits(p, prefix, &d, suffix);
}

void __kiln_convert_float(struct printer *p)
{
    struct parts parts;
    char prefix[4];

    take_apart(va_arg(p->arguments, double), &parts);
    char *end = __kiln_write_sign(p, prefix, parts.negative);
    if (parts.exponent == EXPONENT_ALL_ONES - EXPONENT_BIAS) {
        *end = '\0';
        p->flags &= ~ZEROS;
        __kiln_open_field(p, prefix, 3);
        for (const char *c = significant_nibbles(&parts) > 1 ? "NAN" : "INF"; *c; c++)
            __kiln_emit(p, *c | (p->letter & ('a' - 'A')));
    } else {
        print_finite(p, &parts, prefix, end);
    }
    __kiln_close_field(p);
}

void __kiln_print_float(struct printer *p)
{
    while (__kiln_next_conversion(p))
        __kiln_convert_float(p);
}
