/* Both sides of calls that cover the LP64D convention. Compiled twice: with -DCALLER, and without. */
#include <stdarg.h>
#include <stdint.h>

typedef struct { char a, b, c; } chars;
typedef struct { int a, b, c; } ints;
typedef struct { long a, b; } longs;
typedef struct { long a, b, c; } large;
typedef struct { float a, b; } floats;
typedef struct { double a, b; } doubles;
typedef struct { short a; double b; } mixed;
typedef struct { float a; unsigned char b; } mixed_small;
typedef struct { float a, b, c; } three_floats;
typedef struct __attribute__((packed)) { char a; double b; } packed;
typedef struct { float a; int b : 7; } float_bits;
typedef struct { unsigned long a : 40; double b; } bits_double;
typedef struct { float a; int : 0; float b; } zero_width;
typedef struct { float a; int : 3; int b : 9; } padded_bits;
typedef struct __attribute__((packed)) { float a; int b : 20; } float_3_bytes;
typedef struct __attribute__((packed)) { double a; long b : 40; } double_5_bytes;
typedef struct __attribute__((packed)) { float a; long b : 50; } float_7_bytes;
typedef struct __attribute__((packed)) { int a : 24; float b; } bytes_3_float;
typedef struct { _Alignas(16) long a; long b; } aligned;

#define EACH(X) X(chars) X(ints) X(longs) X(large) X(floats) X(doubles) X(mixed) X(mixed_small) X(three_floats) X(packed) \
    X(float_bits) X(bits_double) X(zero_width) X(padded_bits) X(aligned) \
    X(float_3_bytes) X(double_5_bytes) X(float_7_bytes) X(bytes_3_float)
#define SEVEN(type, name) type name##1, type name##2, type name##3, type name##4, type name##5, type name##6, type name##7
#define ONE_TO_SEVEN 1, 2, 3, 4, 5, 6, 7

/* Each type alone, with one register of each kind left, with none left, and as a variable argument. */
#define ALONE(T) T alone_##T(T s)
#define TIGHT(T) T tight_##T(SEVEN(long, i), SEVEN(double, d), T s, T t, float last)
#define VARIABLE(T) T variable_##T(int count, ...)

long narrow(signed char a, unsigned char b, short c, unsigned short d, unsigned e, SEVEN(long, i), signed char f, unsigned g);
double overflow(SEVEN(float, f), SEVEN(double, d), SEVEN(float, g));
unsigned high_bit(void);

#ifdef CALLER

#define DECLARE(T) ALONE(T); TIGHT(T); VARIABLE(T);
EACH(DECLARE)

int main(void)
{
    int test = 0;

#define EXPECT(T, call, first, second) { T r = call; test++; if (r.a != first || r.b != second) return test; }
#define TRY(T) { \
    T s = { 3, 4 }, t = { 10, 20 }; \
    EXPECT(T, alone_##T(s), 4, 3) \
    EXPECT(T, tight_##T(ONE_TO_SEVEN, ONE_TO_SEVEN, s, t, 2), 20, 33) \
    EXPECT(T, variable_##T(3, s, 1.0, t, 2.0, t, 3.0), 23, 50) \
    EXPECT(T, s, 3, 4) }
    EACH(TRY)
    if (narrow(-1, 255, -2, 65535, 0x80000000u, ONE_TO_SEVEN, -3, 0xFFFFFFFFu) != 65784 + 7 + 0x17FFFFFFF)
        return 200;
    if (overflow(ONE_TO_SEVEN, ONE_TO_SEVEN, ONE_TO_SEVEN) != 7 + 10 * 1 + 100 * 2 + 1000 * 3 + 10000 * 7)
        return 201;
    return high_bit() == 0x80000000u ? 0 : 202;
}

#else

#define DEFINE(T) \
    ALONE(T) { int a = s.a; s.a = s.b; s.b = a; return s; } \
    TIGHT(T) { s.a += t.a + i7; s.b += t.b + d7 + last; return s; } \
    VARIABLE(T) { \
        T sum = { 0, 0 }; \
        va_list list; \
        va_start(list, count); \
        while (count--) { \
            T next = va_arg(list, T); \
            sum.a += next.a; \
            sum.b += next.b + va_arg(list, double); \
        } \
        va_end(list); \
        return sum; \
    }
EACH(DEFINE)

long narrow(signed char a, unsigned char b, short c, unsigned short d, unsigned e, SEVEN(long, i), signed char f, unsigned g)
{
    return (long)a + b + c + d + e + i7 + f + g;
}

double overflow(SEVEN(float, f), SEVEN(double, d), SEVEN(float, g))
{
    return f7 + 10 * d1 + 100 * d2 + 1000 * g3 + 10000 * g7;
}

unsigned high_bit(void)
{
    return 0x80000000u;
}

#endif
