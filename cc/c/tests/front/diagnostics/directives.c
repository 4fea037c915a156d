#define TWO(a, b) a
#define TWO(a, b) b // warning: redefined
#define BAD(a, a) // error: used twice
#define QUOTE(a) #b // error: must come before a parameter
#define EDGE ## x // error: each side
#define JOIN(a, b) a ## b
#define // error: expected a macro name
#frobnicate // error: unknown directive
#error stop here // error: #error stop here
#warning careful // warning: #warning careful
#pragma sparkle // warning: is ignored
#pragma pack(3) // error: power of two
#pragma scalar_storage_order big-endian // error: is not supported
#pragma redefine_extname old new // error: is not supported
#endif // error: without '#if'
#if 1 / 0 // error: division by zero
#elif 1 + // error: expected a value
#elif UNKNOWN(1) // error: is not defined
#else junk // warning: is ignored
#else // error: after '#else'
#endif
TWO(1); // error: takes 2 arguments, but is given 1
JOIN(+, -); // error: does not give a token
#ifdef OPEN // error: no '#endif'
