/* Small, yet with each kind of section, a loop, a cold path and a call through a pointer. */
int putchar(int);

static const char text[] = "kiln";
volatile int rounds = 40;
int counts[40];

__attribute__((noinline)) int twice(int x) { return 2 * x; }
int (*volatile step)(int) = twice;
__attribute__((constructor)) static void prepare(void) { counts[1] = 1; }

int main(void)
{
    for (int i = 0; i < rounds; i++)
        if ((counts[i] += step(i)) > 1000)
            putchar(text[i & 3]);
    return counts[0];
}
