#include "../width.h"

#if BITS == 64 && !defined(__OPTIMIZE_SIZE__)
#define NARROWS(x) ((x) >> 32 == 0)
#else
#define NARROWS(x) 0
#endif

/* Leaves the remainder in `*dividend`. The low half's bits leave its top as the quotient's enter. */
static inline uint64_t divide_by_half(word *dividend, uint32_t divisor)
{
    uint32_t high = (uint64_t)*dividend >> 32, low = *dividend;
    uint32_t upper = high / divisor, rest = high - upper * divisor;
    /* 2 * rest + 1 may not fit, so what is compared is the room left below the divisor. */
    for (uint_fast8_t steps = 32; steps; steps--) {
        uint32_t more = rest + (low >> 31), room = divisor - rest;
        low <<= 1;
        if (more >= room) {
            rest = more - room;
            low++;
        } else {
            rest += more;
        }
    }
    *dividend = rest;
    return (uint64_t)upper << 32 | low;
}

/* Long division, with one step for each bit of the quotient. Dividing by zero gives all ones. */
word HELPER(udivmod, 4)(word dividend, word divisor, word *remainder)
{
    word quotient = 0;

    if (!divisor) {
        quotient = -1;
    } else if (NARROWS(dividend | divisor)) {
        quotient = (uint32_t)dividend / (uint32_t)divisor;
        dividend = (uint32_t)dividend - (uint32_t)quotient * (uint32_t)divisor;
    } else if (NARROWS(divisor)) {
        quotient = divide_by_half(&dividend, divisor);
    } else {
        uint_fast8_t steps = 1;
        for (word half = dividend >> 1; divisor <= half; divisor <<= 1)
            steps++;
        do {
            quotient <<= 1;
            if (dividend >= divisor) {
                dividend -= divisor;
                quotient |= 1;
            }
            divisor >>= 1;
        } while (--steps);
    }
    if (remainder)
        *remainder = dividend;
    return quotient;
}
