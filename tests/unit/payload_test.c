/* Reading, comparing and packing the telemetry messages that arrive over MQTT. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "core/telemetry/payload.h"
#include "core/telemetry/times.h"
#include "sql/telemetry/packing.h"
#include "tests/support/unit.h"

static const int64_t ARRIVED_MS = INT64_C(1750000000000);
static const int64_t T = INT64_C(1700000000000);
static const struct stream_name DRONE = { 200, 1, STREAM_DRONE, 25 };
static const struct stream_name SENSOR = { 200, 1, STREAM_SENSOR, 7 };

/* Writes a line for each sample: its time and its members. */
static bool list_sample(void *context, const struct payload *sample, struct error *err)
{
    (void)err;
    buffer_append_integer(context, sample->time_ms);
    buffer_append_text(context, sample->members.data);
    buffer_append_text(context, "\n");
    return true;
}

/* `reason` is NULL if the message must be accepted. */
static void assert_message(const struct stream_name *stream, const char *text, const char *samples,
                           const char *reason)
{
    struct payload payload = { 0 };
    struct buffer lines = { 0 };
    struct error err;

    buffer_append_text(&lines, "");
    bool ok = payload_read_message(&payload, stream, text, strlen(text), ARRIVED_MS,
                                   (struct payload_sink){ list_sample, &lines }, &err);
    if (reason) {
        assert_false(ok);
        assert_contains(err.message, reason);
    } else {
        assert_succeeds(ok, err);
    }
    assert_string_equal(lines.data, samples);
    buffer_free(&lines);
    payload_free(&payload);
}

static void assert_reads(const char *text, int64_t time_ms, const char *members)
{
    char *line = text_format("%" PRId64 "%s\n", time_ms, members);

    assert_message(&DRONE, text, line, NULL);
    free(line);
}

static void assert_refused(const struct stream_name *stream, const char *text, const char *reason)
{
    assert_message(stream, text, "", reason);
}

static uint64_t digest_of(const char *text)
{
    struct document document = { 0 };
    struct error err;

    assert_succeeds(document_read(&document, text, strlen(text), &err), err);
    uint64_t digest = token_digest(document.tokens);
    document_free(&document);
    return digest;
}

TEST(both_spellings_give_the_same_members)
{
    const char *members = ",\"battery\":90,\"speed\":{\"x\":0.50},\"tags\":[\"a/é\"]";

    assert_reads("{\"time\":17e8,\"battery\":90,\"speed\":{\"x\":0.50},\"tags\":[\"a/é\"]}", T,
                 members);
    assert_reads("\xEF\xBB\xBF{ battery: 90,\r\n\ttime: 17e8, speed: { x: 0.50, },"
                 " tags: [ \"a\\/\\u00e9\", ], }\n",
                 T, members);
    assert_reads("{time:17e8}", T, "");
    assert_reads("{time:17e8,battery:null}", T, ",\"battery\":null");
}

TEST(times_are_milliseconds_seconds_or_rfc_3339)
{
    assert_reads("{time:1e9}", INT64_C(1000000000000), "");
    assert_reads("{time:1234567890.123}", INT64_C(1234567890123), "");
    assert_reads("{time:1700000000000400}", T, "");
    assert_reads("{time:\"1700000000000400000\"}", T, "");
    assert_reads("{time:\"1234567890\"}", INT64_C(1234567890000), "");
    assert_reads("{time:\"2009-02-13T23:31:30.1234Z\"}", INT64_C(1234567890123), "");
    assert_reads("{time:\"2009-02-13 18:01:30-05:30\"}", INT64_C(1234567890000), "");
    assert_string_equal(time_to_text(INT64_C(1234567890012)).text, "2009-02-13T23:31:30.012Z");

    assert_refused(&DRONE, "{time:1750086400001}", "more than a day in the future");
    assert_refused(&DRONE, "{time:1e300}", "more than a day in the future");
    assert_refused(&DRONE, "{time:-1}", "before 1970");
    assert_refused(&DRONE, "{time:\"2009-02-13T23:31:30\"}", "time and zone");
    assert_refused(&DRONE, "{time:\"2009-02-30T00:00:00Z\"}", "2009-02-30");
    assert_refused(&DRONE, "{time:true}", "not 'true'");
}

TEST(an_unset_clock_is_named_and_one_that_is_ahead_is_flagged)
{
    static const char *const unset[] = { "{time:0}",
                                         "{time:123456}",
                                         "{time:946684812}",
                                         "{time:946684812000}",
                                         "{time:946684812000000}",
                                         "{time:\"1980-01-06T00:00:12Z\"}" };
    struct payload stored = { 0 };
    struct error err;

    for (size_t i = 0; i < sizeof unset / sizeof *unset; i++) {
        assert_refused(&DRONE, unset[i], "unset clock");
    }
    assert_reads("{time:1750000300000}", ARRIVED_MS + 300000, "");
    assert_reads("{time:1750000300001}", ARRIVED_MS + 300001, ",\"clockAhead\":true");
    assert_reads("{time:1750086400000,clockAhead:null}", ARRIVED_MS + 86400000,
                 ",\"clockAhead\":null");

    /* What an earlier version stored from such a clock can still be imported. */
    assert_succeeds(payload_read_stored(&stored, &DRONE, "{time:5}", 8, &err), err);
    assert_int_equal(stored.time_ms, 5);
    payload_free(&stored);
}

TEST(numbers_are_read_as_devices_print_them)
{
    assert_reads("{time:17e8,battery:NaN,a:[nan,-nan,inf,-Infinity],nan:1}", T,
                 ",\"battery\":null,\"a\":[null,null,null,null],\"nan\":1");
    assert_reads(
        "{time:17e8,battery:\"87\",position:{latitude:\" 37.10\",height:\"NaN\"},id:\"7\"}", T,
        ",\"battery\":87,\"position\":{\"latitude\":37.10,\"height\":null},\"id\":\"7\"");
    assert_message(&SENSOR,
                   "{time:17e8,values:[{value:\"-1e3\",unit:\"1\"}],position:{latitude:\"37\"}}",
                   "1700000000000,\"values\":[{\"value\":-1e3,\"unit\":\"1\"}],\"position\":{"
                   "\"latitude\":37}\n",
                   NULL);

    assert_refused(&DRONE, "{time:NaN}", "has no time");
    assert_refused(&DRONE, "{time:17e8,battery:\"87,5\"}", "must be a number");
    assert_refused(&DRONE, "{time:17e8,battery:\"\"}", "must be a number");
    assert_refused(&DRONE, "{time:17e8,position:{latitude:\"137\"}}", "must be degrees");
}

TEST(a_bad_sample_does_not_lose_the_rest_of_its_list)
{
    assert_message(&DRONE, "[{time:17e8,a:1},{time:16e8},]",
                   "1700000000000,\"a\":1\n1600000000000\n", NULL);
    assert_message(&DRONE, "[{time:17e8},{time:5},[],{time:16e8}]",
                   "1700000000000\n1600000000000\n",
                   "2 of the list's 4 samples were kept; sample 2: time is 5");
    assert_refused(&DRONE, "[]", "no samples");
}

TEST(the_topic_says_whose_sample_it_is)
{
    assert_reads("{time:17e8,droneId:25,taskId:1}", T, "");
    assert_reads("{time:17e8,droneId:\"M300\",sensorId:3}", T,
                 ",\"sent_droneId\":\"M300\",\"sensorId\":3");
    assert_refused(&DRONE, "{time:17e8,taskId:2,sent_taskId:3}", "name is taken");
}

TEST(a_refusal_names_its_cause)
{
    assert_refused(&DRONE, "", "it ends where a value should be");
    assert_refused(&DRONE, "87", "must be a JSON object, not 87");
    assert_refused(&DRONE, "{time:17e8,battery:None}",
                   "at byte 20: expected a value before 'None}'");
    assert_refused(&DRONE, "{time:17e8,,}", "expected a key");
    assert_refused(&DRONE, "{time:17e8}{time:6}", "expected nothing more");
    assert_refused(&DRONE, "{time:17e8,\"time\":6}", "the key \"time\" twice");
    assert_refused(&DRONE, "{time:17e8,a:1e999}", "range of a double");
    assert_refused(&DRONE, "{time:17e8,a:\"\xF1\"}", "not UTF-8");
    assert_refused(&DRONE, "{time:17e8,battery:\"90%\"}", "battery must be a number, not \"90%\"");
    assert_refused(&DRONE, "{time:17e8,position:[1,2]}", "position must be an object");
    assert_refused(&DRONE, "{time:17e8,position:{latitude:137}}",
                   "position.latitude must be degrees");
    assert_refused(&SENSOR, "{time:17e8}", "needs values");
    assert_refused(&SENSOR, "{time:17e8,values:[25]}", "each of values");
    assert_refused(&SENSOR, "{time:17e8,values:[{value:\"x\"}]}",
                   "values[].value must be a number");
}

TEST(the_limits_are_64_kib_and_16_levels)
{
    char *largest = text_format("{time:17e8%*s}", PAYLOAD_MAX_BYTES - 11, "");
    char *too_large = text_format("%s ", largest);

    assert_reads(largest, T, "");
    assert_refused(&DRONE, too_large, "65537 bytes");
    assert_reads("{time:17e8,a:[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]}", T,
                 ",\"a\":[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]");
    assert_refused(&DRONE, "{time:17e8,a:[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]}", "more than 16 deep");
    free(too_large);
    free(largest);
}

TEST(equal_values_have_one_digest_and_others_do_not)
{
    assert_true(digest_of("{a:1,b:[0,\"é\"]}") == digest_of("{b:[-0.0,\"\\u00e9\"],a:1e0}"));
    assert_true(digest_of("41.8151715") == digest_of("41.815171499999998"));
    assert_true(digest_of("{a:1,b:2}") != digest_of("{a:2,b:1}"));
    assert_true(digest_of("[1,2]") != digest_of("[2,1]"));
    assert_true(digest_of("[]") != digest_of("{}"));
    assert_true(digest_of("1") != digest_of("\"1\""));
    assert_true(digest_of("9007199254740992") != digest_of("9007199254740993"));
}

TEST(a_topic_is_read_only_if_it_is_whole)
{
    static const char *const bad[] = {
        "d112/telemetry/mission/0/task/1/drone/1",
        "d112/telemetry/mission/1/task/1/drone/1/",
        "d112/telemetry/mission/1/task/1/camera/1",
        "d112/telemetry/mission/1/task/-1/drone/1",
        "d112/telemetry",
        "d112/telemetry/mission/1/task/1/drone/99999999999999999999",
    };
    struct stream_name name;
    struct error err;
    char *topic = topic_write("a/b", &SENSOR);

    assert_string_equal(topic, "a/b/telemetry/mission/200/task/1/sensor/7");
    assert_succeeds(topic_read("a/b", topic, &name, &err), err);
    assert_true(name.mission_id == 200 && name.kind == STREAM_SENSOR && name.source_id == 7);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_false(topic_read("d112", bad[i], &name, &err));
    }
    free(topic);
}

TEST(stored_phrases_and_digests_never_change)
{
    struct buffer text = { 0 };

    for (uint8_t code = 1; code < (uint8_t)' '; code++) {
        packing_unpack(&code, 1, &text);
        buffer_append_text(&text, "|");
    }
    assert_string_equal(
        text.data, ",\"battery\":|,\"position\":{\"latitude\":|,\"longitude\":|,\"altitude\":|},"
                   "\"attitude\":{\"roll\":|,\"pitch\":|,\"yaw\":|},\"speed\":{\"x\":|,\"y\":|,"
                   "\"z\":|,\"height\":|,\"values\":[{\"magnitude\":\"|},{\"magnitude\":\"|,"
                   "\"value\":|,\"unit\":\"|},\"mode\":\"WAITING\"|},\"mode\":\"ONROUTE\"|},"
                   "\"mode\":\"MEASURING\"|},\"mode\":\"RETURNING\"|,\"pointId\":|,\"attitude\":{|,"
                   "\"position\":{|,\"speed\":{|,\"latitude\":|,\"roll\":|,\"mode\":\"||||||");
    assert_int_equal(digest_of("{a:[1.5,\"b\",null],c:true}"), UINT64_C(0xec58dc91b40e520e));
    buffer_free(&text);
}

TEST(packing_is_a_fixed_format_that_loses_nothing)
{
    const char *text = ",\"battery\":905,\"position\":{\"latitude\":-1},\"ñ\":\"\x01,\"y\":\"";
    const char expected[] = "\x01\xDA"
                            "5\x02-1},\"\0\xC3\0\xB1\":\"\0\x01\x09\"";
    struct buffer packed = { 0 };
    struct buffer unpacked = { 0 };

    packing_pack(text, strlen(text), &packed);
    assert_int_equal(packed.length, sizeof expected - 1);
    assert_memory_equal(packed.data, expected, packed.length);
    packing_unpack((const uint8_t *)packed.data, packed.length, &unpacked);
    assert_string_equal(unpacked.data, text);
    buffer_free(&packed);
    buffer_free(&unpacked);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_spellings_give_the_same_members),
        cmocka_unit_test(times_are_milliseconds_seconds_or_rfc_3339),
        cmocka_unit_test(an_unset_clock_is_named_and_one_that_is_ahead_is_flagged),
        cmocka_unit_test(numbers_are_read_as_devices_print_them),
        cmocka_unit_test(a_bad_sample_does_not_lose_the_rest_of_its_list),
        cmocka_unit_test(the_topic_says_whose_sample_it_is),
        cmocka_unit_test(a_refusal_names_its_cause),
        cmocka_unit_test(the_limits_are_64_kib_and_16_levels),
        cmocka_unit_test(equal_values_have_one_digest_and_others_do_not),
        cmocka_unit_test(a_topic_is_read_only_if_it_is_whole),
        cmocka_unit_test(stored_phrases_and_digests_never_change),
        cmocka_unit_test(packing_is_a_fixed_format_that_loses_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
