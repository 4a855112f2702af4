/* Which readings a model is given in a sky trial. */
#include "core/field/window.h"
#include "ground/sky_trial/reading_log.h"
#include "tests/support/unit.h"

#define TOPIC "d112/telemetry/mission/1/task/2/sensor/3"

static void add(struct reading_log *log, int64_t sensor_id, int64_t time_s, int64_t arrived_s)
{
    const struct field_reading reading = { 1000 * time_s, .value = (double)time_s,
                                           .sensor_id = sensor_id };

    reading_log_add(log, reading, 1000 * arrived_s);
}

static void assert_known(const struct reading_log *log, int64_t time_s, size_t count, double first,
                         double last)
{
    struct field_readings known = reading_log_known_at(log, 1000 * time_s);

    assert_int_equal(known.count, count);
    assert_near(known.items[0].value, first, 0);
    assert_near(known.items[count - 1].value, last, 0);
    free(known.items);
}

TEST(a_reading_counts_from_its_arrival_for_half_an_hour_of_newer_ones)
{
    struct reading_log log = reading_log_new("irradiance", "W/m2");

    add(&log, 1, 20, 21);
    add(&log, 2, 10, 50);
    add(&log, 1, 1815, 1816);
    assert_known(&log, 49, 1, 20, 20);
    assert_known(&log, 50, 2, 10, 20);
    assert_known(&log, 1815, 2, 10, 20);
    assert_known(&log, 9000, 2, 20, 1815);
    assert_int_equal(reading_log_longest_gap_ms(&log, 0, 600000, 2000000), 1795000);
    assert_int_equal(reading_log_longest_gap_ms(&log, 0, 1900000, 2000000), 185000);
    reading_log_release(&log);
}

TEST(a_dense_network_is_thinned_to_the_limit_but_not_in_its_last_minutes)
{
    enum { SENSORS = 17, LAST_S = 3599 };
    struct reading_log log = reading_log_new("irradiance", "W/m2");

    for (int64_t i = 0; i < (int64_t)SENSORS * (LAST_S + 1); i++) {
        add(&log, 1 + i % SENSORS, i / SENSORS, i / SENSORS);
    }
    struct field_readings known = reading_log_known_at(&log, INT64_C(1000) * LAST_S);
    assert_in_range(known.count, FIELD_MAX_READINGS / 2, FIELD_MAX_READINGS);
    assert_near(known.items[0].value, LAST_S - 1800, 0);
    assert_near(known.items[known.count - (size_t)SENSORS * 360].value, LAST_S - 359, 0);
    free(known.items);
    reading_log_release(&log);
}

TEST(a_message_counts_once_and_only_for_its_magnitude)
{
    static const char payload[] =
        "{\"time\":5000,\"position\":{\"latitude\":37,\"longitude\":-2,\"height\":40},\"values\":["
        "{\"magnitude\":\"temperature\",\"value\":20,\"unit\":\"degC\"},"
        "{\"magnitude\":\"irradiance\",\"value\":800,\"unit\":\"W/m2\",\"tilt\":9}]}";
    struct reading_log log = reading_log_new("irradiance", "W/m2");

    reading_log_hear(&log, TOPIC, payload, 6000);
    reading_log_hear(&log, TOPIC, payload, 7000);
    assert_known(&log, 8, 1, 800, 800);
    assert_int_equal(log.items->reading.sensor_id, 3);
    assert_near(log.items->reading.tilt_deg, 9, 0);
    reading_log_release(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reading_counts_from_its_arrival_for_half_an_hour_of_newer_ones),
        cmocka_unit_test(a_dense_network_is_thinned_to_the_limit_but_not_in_its_last_minutes),
        cmocka_unit_test(a_message_counts_once_and_only_for_its_magnitude),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
