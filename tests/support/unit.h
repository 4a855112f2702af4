/* cmocka, with the headers that it expects to find already included. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* TEST=NAME in the environment runs only the tests with that name, in which * matches any text. */
__attribute__((constructor)) static void unit_choose_tests(void)
{
    cmocka_set_test_filter(getenv("TEST"));
}

/* A test is named for its promise. */
#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double actual_value = (actual);                                                            \
        if (!(fabs(actual_value - (expected)) <= (tolerance))) {                                   \
            fail_msg("%s is %.10g, not within %g of %.10g", #actual, actual_value,                 \
                     (double)(tolerance), (double)(expected));                                     \
        }                                                                                          \
    } while (0)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole_text = (text);                                                           \
        if (!strstr(whole_text, (part))) {                                                         \
            fail_msg("'%s' does not contain '%s'", whole_text, (part));                            \
        }                                                                                          \
    } while (0)

/* For calls that fill in a struct error. */
#define assert_succeeds(call, err)                                                                 \
    do {                                                                                           \
        if (!(call)) {                                                                             \
            fail_msg("%s: %s", #call, (err).message);                                              \
        }                                                                                          \
    } while (0)
