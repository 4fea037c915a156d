#include <stdio.h>

#include "check.h"

int main(void)
{
    int a, b, count;
    unsigned char byte;
    long long wide;
    char word[8], set[8], c;
    float single;
    double real;

    CHECK(sscanf(" 12 ,-34", "%d ,%d", &a, &b) == 2 && a == 12 && b == -34);
    CHECK(sscanf("", "%d", &a) == EOF && sscanf("  ", "%i", &a) == EOF);
    CHECK(sscanf("x", "%d", &a) == 0 && sscanf("1", "%d%d", &a, &b) == 1);
    CHECK(sscanf("5 % 6", "%d%%%d", &a, &b) == 2 && b == 6);
    CHECK(sscanf("0x1F 017 ff", "%i%i%hhx", &a, &b, &byte) == 3);
    CHECK(a == 31 && b == 15 && byte == 255);
    CHECK(sscanf("12345", "%2d%*1d%d%n", &a, &b, &count) == 2 && a == 12 && b == 45 && count == 5);
    CHECK(sscanf("-123456789012345", "%lld", &wide) == 1 && wide == -123456789012345);
    CHECK(sscanf(" hello]a-c!", "%4s%c%[]a-]%n", word, &c, set, &count) == 3 && c == 'o');
    SAME(word, "hell");
    SAME(set, "]a-");
    CHECK(sscanf("key=value", "%[^=]=%[a-z]", word, set) == 2);
    SAME(set, "value");
    real = 7;
    CHECK(sscanf("1e+", "%lf", &real) == 0 && real == 7);
    CHECK(sscanf("1.5 -2e3x", "%f%lf%c", &single, &real, &c) == 3);
    CHECK(single == 1.5f && real == -2000 && c == 'x');
    CHECK(sscanf("7 8.5", hide("%d%lg"), &a, &real) == 2 && real == 8.5);
    return 0;
}
