/* Our JSON reader against jansson, on generated texts and on damaged copies of them. */
#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/random.h"
#include "tests/support/document_oracle.h"
#include "tests/support/unit.h"

enum { SEEDS = 20000, DAMAGED_COPIES = 4 };

#define PICK(random, list) ((list)[random_below(random, COUNT_OF(list))])

static const char *const SPACES[] = { "", "", "", " ", "\r\n\t" };
static const char *const KEYS[] = { "time", "a", "b", "$x_1", "año", "null", "aa", "ab" };
static const char *const SCALARS[] = {
    "0",
    "-0",
    "7",
    "41.8151715",
    "-2.50",
    "1e3",
    "1E-400",
    "2.5e+10",
    "18446744073709551616",
    "true",
    "false",
    "null",
    "\"\"",
    "\"a,b:c]}\"",
    "\"\\\"\\\\\\/\\n\"",
    "\"\\u00f1\\ud83d\\ude00\"",
    "\"ñ\x7f\"",
};
static const char *const DAMAGE[] = {
    "",  ",", ":", "{",  "}",   "[",    "]",       "\"",      "\\",   "-",      ".",
    "e", "0", "'", "\n", "NaN", "e999", "\\u0000", "\\ud800", "\xC3", "\"a\":",
};

// NOLINTNEXTLINE(misc-no-recursion): no deeper than `depth`
static void generate(struct random *random, int depth, bool relaxed, struct buffer *text)
{
    uint32_t kind = depth > 0 ? random_below(random, 3) : 0;
    uint32_t count = random_below(random, 5);
    uint32_t first_key = random_below(random, COUNT_OF(KEYS));

    buffer_append_text(text, PICK(random, SPACES));
    if (kind == 0) {
        buffer_append_text(text, PICK(random, SCALARS));
        return;
    }
    buffer_append_text(text, kind == 1 ? "[" : "{");
    for (uint32_t i = 0; i < count; i++) {
        const char *quote = relaxed && random_below(random, 2) ? "" : "\"";
        if (kind == 2) {
            buffer_append_format(text, "%s%s%s%s:", quote, KEYS[(first_key + i) % COUNT_OF(KEYS)],
                                 quote, PICK(random, SPACES));
        }
        generate(random, depth - 1, relaxed, text);
        buffer_append_text(text, i + 1 < count || !*quote ? "," : "");
        buffer_append_text(text, PICK(random, SPACES));
    }
    buffer_append_text(text, kind == 1 ? "]" : "}");
}

static void damage(struct random *random, const struct buffer *text, struct buffer *damaged)
{
    size_t place = random_below(random, (uint32_t)text->length);
    size_t resume = place + random_below(random, 2);

    damaged->length = 0;
    buffer_append(damaged, text->data, place);
    buffer_append_text(damaged, PICK(random, DAMAGE));
    buffer_append_text(damaged, text->data + resume);
}

static bool judge(const struct buffer *text, int seed)
{
    bool accepted;
    const char *difference = document_oracle_judge(text->data, text->length, &accepted);

    if (difference) {
        fail_msg("seed %d: %s: %s", seed, difference, text->data);
    }
    return accepted;
}

TEST(we_agree_with_jansson_on_sound_and_damaged_texts)
{
    struct buffer text = { 0 };
    struct buffer damaged = { 0 };
    int refused = 0;

    for (int seed = 0; seed < SEEDS; seed++) {
        struct random random = random_seeded((uint64_t)seed);
        text.length = 0;
        generate(&random, 4, seed % 2, &text);
        assert_true(judge(&text, seed));
        for (int copy = 0; copy < DAMAGED_COPIES; copy++) {
            damage(&random, &text, &damaged);
            refused += !judge(&damaged, seed);
        }
    }
    assert_in_range(refused, SEEDS * DAMAGED_COPIES / 2, SEEDS * DAMAGED_COPIES * 19 / 20);
    buffer_free(&text);
    buffer_free(&damaged);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(we_agree_with_jansson_on_sound_and_damaged_texts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
