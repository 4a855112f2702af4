/* A vehicle that still runs version 0.1.0, beside a vehicle that has been upgraded. Its datagrams
 * are written here field by field, as that version encodes them. */
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/flights.h"

enum { OLD_ID = 2, BOOT_ID = 77 };
enum { VARINT, FIXED64, BYTES, FIXED32 = 5 };
enum { STATUS_FIELD = 2, MEASURE_FIELD = 4 };
enum { LANDED = 1, READY = 2, STILL = 32, TIMED = 512, UPGRADED = 4096 };

struct old_vehicle {
    struct fleet *fleet;
    uint32_t more_flags;
    int order_counts[ORDER_KIND_COUNT];
    int offer_count;
    uint32_t receipt_order_id;
};

static void put_varint(struct buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        buffer_append(out, &(uint8_t){ (uint8_t)value | 0x80 }, 1);
    }
    buffer_append(out, &(uint8_t){ (uint8_t)value }, 1);
}

static void put_number(struct buffer *out, uint64_t field, uint64_t value)
{
    put_varint(out, field << 3 | VARINT);
    put_varint(out, value);
}

static void put_fixed(struct buffer *out, uint64_t field, uint64_t bits, size_t size)
{
    put_varint(out, field << 3 | (size == 4 ? FIXED32 : FIXED64));
    for (size_t i = 0; i < size; i++) {
        buffer_append(out, &(uint8_t){ (uint8_t)(bits >> 8 * i) }, 1);
    }
}

static void put_double(struct buffer *out, uint64_t field, double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    put_fixed(out, field, bits, sizeof bits);
}

static void put_bytes(struct buffer *out, uint64_t field, const void *bytes, size_t length)
{
    put_varint(out, field << 3 | BYTES);
    put_varint(out, length);
    buffer_append(out, bytes, length);
}

/* Frees `content`. */
static void transmit(struct fleet *fleet, uint8_t field, struct buffer *content)
{
    const struct mesh_key key = FLEET_KEY;
    const uint8_t header[] = { 1 << 3 | VARINT, field };
    struct buffer datagram = { 0 };
    uint8_t tag[crypto_generichash_BYTES_MIN];

    put_bytes(&datagram, 1, header, sizeof header);
    put_bytes(&datagram, field, content->data, content->length);
    put_number(&datagram, 13, OLD_ID);
    put_number(&datagram, 14, (uint64_t)fleet->now_ms);
    crypto_generichash(tag, sizeof tag, (uint8_t *)datagram.data, datagram.length, key.bytes,
                       sizeof key.bytes);
    put_varint(&datagram, 15 << 3 | FIXED64);
    buffer_append(&datagram, tag, 8);
    ground_hear(fleet->ground, fleet->now_ms, 0, (uint8_t *)datagram.data, datagram.length);
    buffer_free(&datagram);
    buffer_free(content);
}

static void send_status(void *context)
{
    const struct old_vehicle *old = context;
    struct fleet *fleet = old->fleet;
    const struct flight_state truth = fleet_truth(fleet, OLD_ID);
    struct buffer status = { 0 };

    put_number(&status, 1, OLD_ID);
    put_double(&status, 2, truth.place.latitude_deg);
    put_double(&status, 3, truth.place.longitude_deg);
    put_double(&status, 4, truth.altitude_m - FLEET_DATUM_M);
    put_double(&status, 6, 100);
    put_fixed(&status, 8, BOOT_ID, 4);
    put_number(&status, 10, READY | TIMED | old->more_flags | (truth.armed ? 0 : LANDED | STILL));
    put_number(&status, 11, 2 * (uint64_t)(100 * truth.altitude_m));
    put_fixed(&status, 18, 0x12345678, 4);
    transmit(fleet, STATUS_FIELD, &status);
}

static void send_measurement(struct fleet *fleet, int64_t mission_id, int64_t point_id,
                             uint32_t order_id)
{
    const struct geo_point place = fleet_point(fleet, point_id);
    struct buffer measure = { 0 };

    put_number(&measure, 1, OLD_ID);
    put_double(&measure, 2, 777);
    put_number(&measure, 3, order_id);
    put_number(&measure, 4, (uint64_t)mission_id);
    put_number(&measure, 5, (uint64_t)point_id);
    put_number(&measure, 6, (uint64_t)fleet->now_ms);
    put_fixed(&measure, 7, (uint64_t)llround(place.latitude_deg * 1e7), 4);
    put_fixed(&measure, 8, (uint64_t)llround(place.longitude_deg * 1e7), 4);
    put_number(&measure, 9, UINT64_C(2) * 5000);
    put_bytes(&measure, 11, "irradiance", 10);
    put_bytes(&measure, 12, "W/m2", 4);
    put_number(&measure, 13, 20);
    transmit(fleet, MEASURE_FIELD, &measure);
}

static void hear_ground(void *context, const uint8_t *datagram, size_t length)
{
    struct old_vehicle *old = context;
    struct mesh_message message;

    assert_true(mesh_decode(datagram, length, &message));
    if (message.kind == MESH_ORDER && message.order.boot_id == BOOT_ID) {
        old->order_counts[message.order.kind]++;
    }
    old->offer_count += message.kind == MESH_SCRIPT_OFFER;
    for (size_t i = 0; message.kind == MESH_BEACON && i < message.beacon.receipt_count; i++) {
        if (message.beacon.receipts[i].vehicle_id == OLD_ID) {
            old->receipt_order_id = message.beacon.receipts[i].order_id;
        }
    }
}

static void start_old_program(struct old_vehicle *old, struct fleet *fleet)
{
    *old = (struct old_vehicle){ .fleet = fleet };
    aircraft_kill(&fleet->aircraft[OLD_ID - 1]);
    fleet->each_second = send_status;
    fleet->overhear_ground = hear_ground;
    fleet->each_second_context = fleet->overhear_context = old;
    fleet_run_for(fleet, 3);
}

static bool needs_upgrade(struct fleet *fleet, size_t id)
{
    json_t *known = ground_fleet(fleet->ground);
    const json_t *drone = json_array_get(json_object_get(known, "drones"), id - 1);
    bool is_old = json_is_true(json_object_get(drone, "needsUpgrade"));

    json_decref(known);
    return is_old;
}

TEST(it_is_shown_as_needing_an_upgrade_and_gets_work_only_after_that)
{
    struct fleet *fleet = fleet_of(2);
    struct old_vehicle old;

    start_old_program(&old, fleet);
    assert_false(needs_upgrade(fleet, 1));
    assert_true(needs_upgrade(fleet, OLD_ID));
    assert_true(fleet_reports(fleet, OLD_ID, "hindrance", "needs an upgrade"));

    json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[1, 5]"));
    assert_mentions(mission, "Vehicle 2 runs version 0.1.0, and needs an upgrade");
    assert_each_measured_once(fleet, mission, 2);

    int64_t mission_id = fleet_request(fleet, "{\"points\": [5], \"vehicles\": [2]}");
    fleet_run_for(fleet, 30);
    assert_int_equal(old.order_counts[ORDER_MEASURE], 0);
    assert_int_equal(old.offer_count, 0);

    fleet->each_second = NULL;
    aircraft_boot(&fleet->aircraft[OLD_ID - 1]);
    mission = fleet_finish(fleet, mission_id);
    assert_false(needs_upgrade(fleet, OLD_ID));
    assert_mentions(mission, "Vehicle 2 runs version 0.1.0, and needs an upgrade");
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
}

TEST(in_the_air_it_is_ordered_home_and_its_measurement_is_kept)
{
    struct fleet *fleet = fleet_of(2);
    int64_t mission_id = fleet_request(fleet, "{\"points\": [20], \"vehicles\": [2]}");
    struct old_vehicle old;

    fleet_run_for(fleet, 20);
    uint32_t order_id = vehicle_status(fleet->aircraft[OLD_ID - 1].vehicle).order_id;
    start_old_program(&old, fleet);
    assert_int_equal(old.order_counts[ORDER_MEASURE], 0);
    assert_int_not_equal(old.order_counts[ORDER_LAND], 0);

    fleet_run_until(fleet, fleet->now_ms + 1);
    send_measurement(fleet, mission_id, 20, order_id);
    fleet_run_for(fleet, 2);
    assert_int_equal(old.receipt_order_id, order_id);
    assert_int_equal(fleet_count(fleet, "measurement WHERE point_id = 20 AND drone_id = 2 AND "
                                        "magnitude = 'irradiance' AND value = 777"),
                     1);
    fleet_free(fleet);
}

/* Its statuses claim the new version, but it never asks for the scripts that it lacks. */
TEST(a_vehicle_whose_scripts_never_arrive_loses_its_work_to_another)
{
    struct fleet *fleet = fleet_of(2);
    struct old_vehicle old;

    scratch_write(&fleet->scripts, "assign/last.lua",
                  "return function(vehicles, points)\n"
                  "  return { [vehicles[#vehicles].id] = { points[1].id } }\n"
                  "end\n");
    start_old_program(&old, fleet);
    old.more_flags = UPGRADED;
    fleet_run_for(fleet, 2);

    json_t *mission =
        fleet_finish(fleet, fleet_request(fleet, "{\"policy\": \"last\", \"points\": [5]}"));
    assert_mentions(mission, "Vehicle 2 waits for its scripts");
    assert_true(fleet_reports(fleet, OLD_ID, "hindrance", "has not received its scripts"));
    assert_int_equal(old.order_counts[ORDER_MEASURE], 0);
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_shown_as_needing_an_upgrade_and_gets_work_only_after_that),
        cmocka_unit_test(in_the_air_it_is_ordered_home_and_its_measurement_is_kept),
        cmocka_unit_test(a_vehicle_whose_scripts_never_arrive_loses_its_work_to_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
