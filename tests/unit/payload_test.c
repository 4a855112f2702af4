/* Reading, comparing and packing the telemetry messages that arrive over MQTT. */
#include <stdlib.h>

#include "core/base/text.h"
#include "core/telemetry/payload.h"
#include "core/telemetry/times.h"
#include "sql/telemetry/packing.h"
#include "tests/support/unit.h"

static const struct payload_limits LIMITS = { PAYLOAD_MAX_BYTES, INT64_C(1750086400000) };
static const struct stream_name DRONE = { 200, 1, STREAM_DRONE, 25 };
static const struct stream_name SENSOR = { 200, 1, STREAM_SENSOR, 7 };

static void assert_reads(const char *text, int64_t time_ms, const char *members)
{
    struct payload payload = { 0 };
    struct error err;

    assert_succeeds(payload_read(&payload, &DRONE, text, strlen(text), &LIMITS, &err), err);
    assert_int_equal(payload.time_ms, time_ms);
    assert_string_equal(payload.members.data, members);
    payload_free(&payload);
}

static void assert_refused(const struct stream_name *stream, const char *text, const char *reason)
{
    struct payload payload = { 0 };
    struct error err;

    assert_false(payload_read(&payload, stream, text, strlen(text), &LIMITS, &err));
    assert_contains(err.message, reason);
    payload_free(&payload);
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

    assert_reads("{\"time\":5,\"battery\":90,\"speed\":{\"x\":0.50},\"tags\":[\"a/é\"]}", 5,
                 members);
    assert_reads("\xEF\xBB\xBF{ battery: 90,\r\n\ttime: 5, speed: { x: 0.50, },"
                 " tags: [ \"a\\/\\u00e9\", ], }\n",
                 5, members);
    assert_reads("{time:5}", 5, "");
    assert_reads("{time:5,battery:null}", 5, ",\"battery\":null");
}

TEST(times_are_milliseconds_seconds_or_rfc_3339)
{
    assert_reads("{time:999999999}", 999999999, "");
    assert_reads("{time:1e9}", INT64_C(1000000000000), "");
    assert_reads("{time:1234567890.123}", INT64_C(1234567890123), "");
    assert_reads("{time:100000000000}", INT64_C(100000000000), "");
    assert_reads("{time:\"1234567890\"}", INT64_C(1234567890000), "");
    assert_reads("{time:\"2009-02-13T23:31:30.1234Z\"}", INT64_C(1234567890123), "");
    assert_reads("{time:\"2009-02-13 18:01:30-05:30\"}", INT64_C(1234567890000), "");
    assert_reads("{time:1750086400000}", LIMITS.latest_ms, "");
    assert_string_equal(time_to_text(INT64_C(1234567890012)).text, "2009-02-13T23:31:30.012Z");

    assert_refused(&DRONE, "{time:1750086400001}", "more than a day in the future");
    assert_refused(&DRONE, "{time:1e300}", "more than a day in the future");
    assert_refused(&DRONE, "{time:-1}", "before 1970");
    assert_refused(&DRONE, "{time:\"2009-02-13T23:31:30\"}", "time and zone");
    assert_refused(&DRONE, "{time:\"2009-02-30T00:00:00Z\"}", "2009-02-30");
    assert_refused(&DRONE, "{time:true}", "not 'true'");
}

TEST(the_topic_says_whose_sample_it_is)
{
    assert_reads("{time:5,droneId:25,taskId:1}", 5, "");
    assert_reads("{time:5,droneId:\"M300\",sensorId:3}", 5,
                 ",\"sent_droneId\":\"M300\",\"sensorId\":3");
    assert_refused(&DRONE, "{time:5,taskId:2,sent_taskId:3}", "name is taken");
}

TEST(a_refusal_names_its_cause)
{
    assert_refused(&DRONE, "", "it ends where a value should be");
    assert_refused(&DRONE, "[{time:5}]", "must be one JSON object");
    assert_refused(&DRONE, "{time:5,battery:NaN}", "at byte 17: expected a value before 'NaN}'");
    assert_refused(&DRONE, "{time:5,,}", "expected a key");
    assert_refused(&DRONE, "{time:5}{time:6}", "expected nothing more");
    assert_refused(&DRONE, "{time:5,\"time\":6}", "the key \"time\" twice");
    assert_refused(&DRONE, "{time:5,a:1e999}", "range of a double");
    assert_refused(&DRONE, "{time:5,a:\"\xF1\"}", "not UTF-8");
    assert_refused(&DRONE, "{time:5,battery:\"90\"}", "battery must be a number, not \"90\"");
    assert_refused(&DRONE, "{time:5,position:[1,2]}", "position must be an object");
    assert_refused(&DRONE, "{time:5,position:{latitude:137}}", "position.latitude must be degrees");
    assert_refused(&SENSOR, "{time:5}", "needs values");
    assert_refused(&SENSOR, "{time:5,values:[25]}", "each of values");
    assert_refused(&SENSOR, "{time:5,values:[{value:\"x\"}]}", "values[].value must be a number");
}

TEST(the_limits_are_64_kib_and_16_levels)
{
    char *largest = text_format("{time:5%*s}", PAYLOAD_MAX_BYTES - 8, "");
    char *too_large = text_format("%s ", largest);

    assert_reads(largest, 5, "");
    assert_refused(&DRONE, too_large, "65537 bytes");
    assert_reads("{time:5,a:[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]}", 5,
                 ",\"a\":[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]");
    assert_refused(&DRONE, "{time:5,a:[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]}", "more than 16 deep");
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
