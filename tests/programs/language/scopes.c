// options: -w
/* Where a name hides a typedef, and where the typedef comes back. */
#include "check.h"

typedef long T;

static int parameter(char T) { return sizeof(T); }
static int enumerator(enum { T = 3 } value) { return (T) + value; }
static int enumerator_in_a_length(char text[sizeof(enum { T = 5 })]) { return (T) - text[0]; }
static int inner_prototype(int (*unused)(enum { T = 7 } value)) { return sizeof(T); }
static int (*outer_prototype(enum { T = 9 } value))(char) { return value == (T) ? parameter : 0; }

int main(void)
{
    CHECK(parameter(0) == 1);
    CHECK(enumerator(1) == 4);
    CHECK(enumerator_in_a_length("\1") == 4);
    CHECK(inner_prototype(0) == sizeof(long));
    CHECK(outer_prototype(9) == parameter);
    for (char T = 0; T < 1; T++)
        CHECK(sizeof(T) == 1);
    if (sizeof(enum { T = 2 }))
        CHECK((T) + 1 == 3);
    CHECK(sizeof(T) == sizeof(long));
}
