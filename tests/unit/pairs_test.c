/* The settings for pairs of radios, a stuck radio, and the model of a SiK pair. */
#include "core/mesh/radio/pairs.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/log.h"
#include "core/mesh/radio/radio.h"
#include "ground/radio/status_repeater.h"
#include "tests/support/sik/sik_pair.h"
#include "tests/support/unit.h"

static void assert_refused(bool is_accepted, const struct error *err, const char *words)
{
    assert_false(is_accepted);
    if (!strstr(err->message, words)) {
        fail_msg("'%s' does not say '%s'", err->message, words);
    }
}

TEST(a_list_of_radios_is_split_only_between_links)
{
    static struct radio_list list;
    struct error err;

    assert_succeeds(radio_list_parse(&list, "serial:/dev/my radio, the old one:57600", &err), err);
    assert_int_equal(list.count, 1);
    assert_succeeds(radio_list_parse(&list,
                                     "serial:/dev/serial/by-path/pci-0:14.0-usb-0:1:1.0-port0, "
                                     "serial:/dev/b:115200 tcp:mast:2000,",
                                     &err),
                    err);
    assert_int_equal(list.count, 3);
    assert_string_equal(list.names[0], "serial:/dev/serial/by-path/pci-0:14.0-usb-0:1:1.0-port0");
    assert_string_equal(list.names[2], "tcp:mast:2000");

    assert_refused(radio_list_check("serial:/a serial:/a:57600", &err), &err, "/a twice");
    assert_refused(radio_list_check("serial:/a, /b", &err), &err, "must start with");
    assert_refused(radio_list_check("serial:/a relay:h:1", &err), &err, "serial: or tcp:");
    assert_refused(radio_list_check("serial:/a serial:/b:9600", &err), &err, "57600");
    assert_refused(radio_list_check("tcp:h:1 tcp:h:2 tcp:h:3 tcp:h:4 tcp:h:5 tcp:h:6 tcp:h:7 "
                                    "tcp:h:8 tcp:h:9 tcp:h:10",
                                    &err),
                   &err, "more than 9");
}

TEST(settings_that_pairs_cannot_carry_are_refused)
{
    struct tdma_schedule schedule = TDMA_DEFAULT_SCHEDULE;
    struct error err;

    assert_succeeds(pairs_check(1, &schedule, true, &err), err);
    assert_refused(pairs_check(2, &schedule, true, &err), &err, "share-heights");
    assert_refused(pairs_check(5, &schedule, false, &err), &err, "slots = 6");
    for (size_t count = 4; count <= PAIRS_MOST; count++) {
        schedule.slot_count = (int64_t)count + 1;
        assert_succeeds(pairs_check(count, &schedule, false, &err), err);
    }
    schedule.slot_count = 3;
    assert_refused(pairs_check(2, &schedule, false, &err), &err, "send 1666");
    schedule.slot_bytes = 140;
    assert_refused(pairs_check(2, &schedule, false, &err), &err, "slot-bytes must be 200");
}

static void send_until(struct radio *radio, bool is_open)
{
    static const uint8_t datagram[MESH_MAX_DATAGRAM];
    int64_t deadline_ms = monotonic_ms() + 60000;

    while ((radio->channel.fd >= 0) != is_open) {
        assert_true(monotonic_ms() < deadline_ms);
        radio_send(radio, datagram, sizeof datagram);
        radio_maintain(radio);
        usleep(1000);
    }
}

TEST(a_radio_that_takes_no_data_is_named_and_reopened)
{
    static struct radio radio;
    int device = posix_openpt(O_RDWR | O_NOCTTY);
    char link[64];
    struct error err;

    log_silence();
    assert_int_equal(unlockpt(device), 0);
    snprintf(link, sizeof link, "serial:%s", ptsname(device));
    assert_succeeds(channel_start(&radio.channel, link, &err), err);
    send_until(&radio, true);
    assert_null(radio_problem(&radio));
    send_until(&radio, false);
    send_until(&radio, true);
    assert_non_null(strstr(radio_problem(&radio), "takes no data"));
    assert_non_null(strstr(radio_problem(&radio), ptsname(device)));
    close(device);
}

/* Both ends are given random bytes as fast as their serial lines take them. */
static int measure_bytes_per_s(struct sik_settings settings)
{
    enum { SECONDS = 20, STEP_US = 10000, BYTES_PER_STEP = 57 };
    static struct sik_pair pair;
    struct random random = random_seeded(1);
    uint8_t bytes[SIK_OUTPUT_BYTES];
    size_t total = 0;

    sik_pair_init(&pair, settings, 1, 0);
    for (int64_t now_us = 0; now_us < SECONDS * INT64_C(1000000); now_us += STEP_US) {
        for (size_t i = 0; i < BYTES_PER_STEP; i++) {
            bytes[i] = (uint8_t)random_below(&random, 256);
        }
        sik_pair_write(&pair, SIK_GROUND, now_us, bytes, BYTES_PER_STEP);
        sik_pair_write(&pair, SIK_AIR, now_us, bytes, BYTES_PER_STEP);
        sik_pair_read(&pair, SIK_GROUND, now_us, bytes);
        total += sik_pair_read(&pair, SIK_AIR, now_us, bytes);
    }
    assert_true(pair.dropped_bytes > 0);
    return (int)total / SECONDS;
}

TEST(a_stock_pair_carries_about_twice_what_it_is_given)
{
    assert_in_range(measure_bytes_per_s((struct sik_settings){ .is_raw = true }), 2900, 3100);
    assert_in_range(measure_bytes_per_s((struct sik_settings){ 0 }), 1.8 * PAIRS_BYTES_PER_S, 2900);
    assert_in_range(measure_bytes_per_s((struct sik_settings){ .has_ecc = true }), 1100, 1500);
}

static void note_first_byte(void *context, size_t radio, const uint8_t *datagram, size_t length)
{
    (void)length;
    if (radio == 2) {
        buffer_append(context, datagram, 1);
    }
}

TEST(a_new_descent_is_repeated_before_older_news)
{
    static struct status_repeater repeater;
    struct buffer sent = { 0 };
    struct ground_config config = { .pairs = { 3, note_first_byte, &sent } };
    struct fleet_vehicle vehicles[] = { { .id = 1 }, { .id = 2 } };
    struct fleet_state fleet = { &config, 10000, vehicles, .vehicle_count = 2 };
    const struct radio_watch watch = { .fleet = &fleet };
    const struct mesh_message new_order = { .sender_id = 1, .status.order_id = 7 };
    const struct mesh_message descent = { .sender_id = 2, .status.descent.cause = DESCENT_ADRIFT };

    repeater = (struct status_repeater){ &fleet, .watch = &watch };
    repeater.statuses[1].repeated_ms = 8000;
    repeater.statuses[2].repeated_ms = 9900;
    status_repeater_hear(&repeater, 0, &new_order, (const uint8_t *)"1", 1);
    status_repeater_hear(&repeater, 1, &descent, (const uint8_t *)"2", 1);
    status_repeater_send(&repeater);
    assert_string_equal(sent.data, "21");
    buffer_free(&sent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_of_radios_is_split_only_between_links),
        cmocka_unit_test(settings_that_pairs_cannot_carry_are_refused),
        cmocka_unit_test(a_radio_that_takes_no_data_is_named_and_reopened),
        cmocka_unit_test(a_stock_pair_carries_about_twice_what_it_is_given),
        cmocka_unit_test(a_new_descent_is_repeated_before_older_news),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
