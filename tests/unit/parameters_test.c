/* How the parameters are read from an autopilot that does not give them all. */
#include "vehicle/autopilot/parameters.h"

#include <string.h>

#include "tests/support/unit.h"
#include "vehicle/autopilot/ardupilot/ardupilot.h"
#include "vehicle/sim/arducopter/copter.h"

struct bench {
    struct copter *copter;
    struct autopilot_link link;
    struct mavlink_reader reader;
    struct parameters parameters;
    const char *withheld; /* no name that begins with this is answered; NULL for none */
};

static void hear(void *context, const struct mavlink_message *message)
{
    struct bench *bench = context;
    const struct mavlink_param_value *value = &message->as.param_value;

    if (link_admit(&bench->link, message) && message->id == MAVLINK_PARAM_VALUE &&
        !(bench->withheld &&
          strncmp(value->param_id, bench->withheld, strlen(bench->withheld)) == 0)) {
        parameters_hear(&bench->parameters, value);
    }
}

static void to_computer(void *context, const uint8_t *bytes, size_t length)
{
    mavlink_read(&((struct bench *)context)->reader, bytes, length, hear, context);
}

static void to_copter(void *context, const uint8_t *bytes, size_t length)
{
    copter_hear(((struct bench *)context)->copter, bytes, length);
}

static void run_for(struct bench *bench, int seconds)
{
    for (int step = 0; step < 10 * seconds; step++) {
        link_set_time(&bench->link, bench->link.now_ms + 100);
        copter_advance(bench->copter, bench->link.now_ms);
        parameters_tend(&bench->parameters, &bench->link, false);
    }
}

static void start(struct bench *bench, const char *withheld)
{
    const struct copter_config config = {
        .system_id = 1, .pad = { 37, -2 }, .endurance_s = 1000, .wire = { to_computer, bench }
    };
    const struct parameter_facts facts = { .heights = { .return_m = 40, .ceiling_m = 120 },
                                           .may_set = true,
                                           .heartbeat_id = 161,
                                           .pack = { 3, PACK_LIPO } };

    *bench = (struct bench){ copter_new(&config, 0), .withheld = withheld };
    link_init(&bench->link, (struct mavlink_wire){ to_copter, bench }, 1);
    link_allow_commands(&bench->link, true);
    parameters_init(&bench->parameters, &ARDUPILOT_DIALECT, facts);
    run_for(bench, 5);
}

/* Whether a line with these words has this verdict. */
static bool says(const struct bench *bench, bool is_ok, const char *words)
{
    bool found = false;

    for (size_t i = 0; i < bench->parameters.facts.rule_count; i++) {
        struct buffer text = { 0 };
        bool verdict = parameters_describe(&bench->parameters, i, &text);
        found |= verdict == is_ok && text.length > 0 && strstr(text.data, words);
        buffer_free(&text);
    }
    return found;
}

TEST(a_parameter_that_is_never_given_is_not_ok_and_nothing_is_written)
{
    struct bench bench;

    start(&bench, "RTL_SPEED");
    assert_true(parameters_are_known(&bench.parameters));
    assert_false(parameters_are_safe(&bench.parameters));
    assert_true(says(&bench, false, "RTL_SPEED or RTL_SPEED_MS was not reported"));
    assert_true(copter_parameter(bench.copter, "FS_GCS_ENABLE") == 0);

    bench.withheld = NULL;
    run_for(&bench, 5);
    assert_true(parameters_are_safe(&bench.parameters));
    copter_free(bench.copter);
}

TEST(a_board_without_a_path_planner_flies_only_where_there_are_no_zones)
{
    struct bench bench;

    start(&bench, "OA_");
    assert_true(parameters_are_safe(&bench.parameters));
    assert_false(says(&bench, true, "OA_TYPE"));
    parameters_set_site(&bench.parameters, true, 100);
    assert_false(parameters_are_safe(&bench.parameters));
    assert_true(says(&bench, false, "OA_TYPE was not reported"));
    copter_free(bench.copter);
}

TEST(a_link_that_answers_nothing_proves_no_parameter_absent)
{
    struct bench bench;

    start(&bench, "");
    run_for(&bench, 60);
    assert_false(parameters_are_known(&bench.parameters));
    assert_false(says(&bench, true, ""));
    assert_true(says(&bench, false, "MAV_GCS_SYSID_HI was not reported"));
    copter_free(bench.copter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_parameter_that_is_never_given_is_not_ok_and_nothing_is_written),
        cmocka_unit_test(a_board_without_a_path_planner_flies_only_where_there_are_no_zones),
        cmocka_unit_test(a_link_that_answers_nothing_proves_no_parameter_absent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
