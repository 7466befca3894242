/* The caller's floating-point mode changes no result, and comes back as it was. */

#include <fenv.h>

#include "support.h"

/* The quotient is inexact, so folding it depends on the rounding mode. */
static const char DIVIDES[] = "var output @out: f32 [location=0]\n"
                              "entry fragment \"main\" @main(@out) [origin_upper_left]\n"
                              "fn @main() {\n"
                              "  %third: f32 = fdiv 1.0, 3.0\n"
                              "  store @out, %third\n"
                              "}";

int main(void) {
    SlotwiseOutput *expected = optimized(shader_of_text(DIVIDES), "");
    REQUIRE(fesetround(FE_TOWARDZERO) == 0);
    REQUIRE(were_the_same(expected, optimized(shader_of_text(DIVIDES), "")));

    volatile float one = 1, three = 3;
    volatile float rounded_down = one / three;
    REQUIRE(fesetround(FE_TONEAREST) == 0);
    REQUIRE(rounded_down < one / three);
    return 0;
}
