// targets: psm3d
/* A thousand values that live across two thousand blocks, which the back end keeps in slots. */
#define TEN(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7) f(n##8) f(n##9)
#define HUNDRED(f, n) TEN(f, n##0) TEN(f, n##1) TEN(f, n##2) TEN(f, n##3) TEN(f, n##4) \
    TEN(f, n##5) TEN(f, n##6) TEN(f, n##7) TEN(f, n##8) TEN(f, n##9)
#define ALL(f) HUNDRED(f, 1) HUNDRED(f, 2) HUNDRED(f, 3) HUNDRED(f, 4) HUNDRED(f, 5) \
    HUNDRED(f, 6) HUNDRED(f, 7) HUNDRED(f, 8) HUNDRED(f, 9) HUNDRED(f, 10)

static volatile unsigned noise = 3, taken;

#define DEFINE(n) unsigned short value##n = noise * n;
#define BRANCH(n) if (noise == n % 5) taken++;
#define CHECK(n) if (value##n != (unsigned short)(3u * n)) return 1;

int main(void)
{
    ALL(DEFINE)
    ALL(BRANCH)
    ALL(CHECK)
    return taken == 0;
}
