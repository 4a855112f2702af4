/* Several sensors on a vehicle, and what the ground does with each vehicle's equipment. */
#include <stdio.h>

#include "sql/db/query.h"
#include "tests/support/flights.h"
#include "vehicle/sensors/sensor_port.h"
#include "vehicle/sensors/sensor_settings.h"

#define REQUEST(protocol, more) "{\"points\": [1], \"protocol\": \"" protocol "\"" more "}"

#define PROTOCOL(needs, body)                                                                      \
    "local flight = require('lib.flight')\n"                                                       \
    "return { needs = { " needs " }, fly = function(order) flight.go_to(order) " body " end }"

static const struct sensor_configs NO_SENSORS;

/* Each line is "SENSOR KEY VALUE", as in a section of the settings file. */
static bool try_settings(struct sensor_configs *sensors, const char *text, struct error *err)
{
    char section[32] = "sensor ";
    char key[32];
    char value[64];
    int length;

    *sensors = NO_SENSORS;
    for (; sscanf(text, "%20s %31s %63[^\n]%n", strchr(section, ' ') + 1, key, value, &length) == 3;
         text += length) {
        if (!sensor_settings_take(sensors, section, key, value, false, err)) {
            return false;
        }
    }
    return sensor_settings_finish(sensors, &(struct sensor_config){ .calibration.gain = 1 }, err);
}

static void set_up(struct sensor_configs *sensors, const char *text)
{
    struct error err;

    assert_succeeds(try_settings(sensors, text, &err), err);
}

static void refit(struct fleet *fleet, uint32_t id, const struct sensor_configs *sensors)
{
    fleet->aircraft[id - 1].config.sensors = sensors;
    aircraft_boot(&fleet->aircraft[id - 1]);
    fleet_run_for(fleet, 8);
}

/* The text is valid until the next call. */
static const char *equipment_of(struct fleet *fleet, uint32_t id)
{
    static char text[1024];
    json_t *known = ground_fleet(fleet->ground);
    json_t *drone = json_array_get(json_object_get(known, "drones"), id - 1);

    text[json_dumpb(json_object_get(drone, "equipment"), text, sizeof text - 1, JSON_COMPACT)] = 0;
    json_decref(known);
    return text;
}

static void assert_refused(struct fleet *fleet, const char *request, const char *words)
{
    struct error err;

    assert_int_equal(fleet_try_request(fleet, request, &err), 0);
    assert_string_equal(err.code, "no_equipment");
    assert_contains(err.message, words);
}

static void assert_reading(const json_t *mission, const char *magnitude, double value,
                           int64_t sensor_id)
{
    size_t i;
    const json_t *row;

    json_array_foreach (json_object_get(mission, "measurements"), i, row) {
        if (strcmp(json_text_at(row, "magnitude"), magnitude) == 0) {
            assert_near(json_number_value(json_object_get(row, "value")), value, 1e-6);
            assert_int_equal(json_integer_at(row, "sensorId"), sensor_id);
            return;
        }
    }
    fail_msg("no %s in %s", magnitude, json_dumps(json_object_get(mission, "events"), 0));
}

/* Instruments for vehicle 1. Its first two sensors print lines, and its Modbus instrument takes up
 * to a second to answer, with the number of the request. */
static struct {
    struct job *waiting;
    uint16_t request_count;
    bool is_stuck;
} bench;

static void submit(void *context, struct job *job)
{
    (void)context;
    assert_null(bench.waiting);
    bench.waiting = job;
    job->run(job);
}

static bool answer(void *context, const struct register_request *request, uint16_t *values,
                   struct error *err)
{
    (void)context;
    values[0] = ++bench.request_count;
    return request->address == 1 || FAIL(err, ERROR_UNAVAILABLE, "modbus", "nobody answers");
}

static void run_bench(void *context)
{
    struct fleet *fleet = context;

    aircraft_hear_instrument(fleet->aircraft, 0, "Sun: 812.4 W/m2\r\nCase temperature: 31.5\r\n");
    aircraft_hear_instrument(fleet->aircraft, 1, "160\n");
    if (bench.waiting && !bench.is_stuck) {
        bench.waiting->finish(bench.waiting);
        bench.waiting = NULL;
    }
}

static struct fleet *fleet_on_bench(struct sensor_configs *sensors)
{
    struct fleet *fleet = fleet_of(1);

    memset(&bench, 0, sizeof bench);
    sensors->items[2].bus = (struct register_bus){ { submit, NULL }, answer, NULL };
    fleet->each_second = run_bench;
    fleet->each_second_context = fleet;
    refit(fleet, 1, sensors);
    return fleet;
}

#define THREE_SENSORS                                                                              \
    "up driver serial\n up port serial:/dev/ttyUSB1\n up gain 2\n up irradiance.unit W/m2\n"       \
    "up case.unit degC\n up case.label Case temperature\n up case.offset -1\n"                     \
    "down driver serial\n down port serial:/dev/ttyUSB2\n down irradiance.name reflected\n"        \
    "bus driver modbus\n bus port modbus:/dev/ttyUSB3\n"                                           \
    "bus count.register 0\n bus count.type uint16\n bus count.unit 1\n"

TEST(every_magnitude_is_read_calibrated_once_and_stored_under_its_own_sensor)
{
    struct sensor_configs sensors;

    set_up(&sensors, THREE_SENSORS);
    struct fleet *fleet = fleet_on_bench(&sensors);
    scratch_write(&fleet->scripts, "protocols/all.lua",
                  PROTOCOL("sensor = true",
                           "vehicle.report(vehicle.read())\n"
                           "local two = vehicle.read({ 'reflected', 'irradiance' })\n"
                           "vehicle.report({ magnitude = 'excess', unit = 'W/m2',\n"
                           "                 value = two[2].value - two[1].value })"));
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, REQUEST("all", "")));

    assert_reading(mission, "irradiance", 1624.8, 1);
    assert_reading(mission, "case", 30.5, 1);
    assert_reading(mission, "reflected", 160, 101);
    assert_reading(mission, "count", 1, 201);
    assert_reading(mission, "excess", 1464.8, 1);
    assert_int_equal(fleet_count(fleet, "task_sensor"), 3);
    assert_int_equal(fleet_count(fleet, "reserved_stream"), 4);
    json_decref(mission);

    mission = fleet_finish(fleet, fleet_request(fleet, "[2]"));
    assert_reading(mission, "irradiance", 1624.8, 1);
    assert_int_equal(json_array_size(json_object_get(mission, "measurements")), 1);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_reply_that_an_earlier_order_asked_for_is_not_a_reading)
{
    struct sensor_configs sensors;

    set_up(&sensors, THREE_SENSORS);
    struct fleet *fleet = fleet_on_bench(&sensors);
    scratch_write(&fleet->scripts, "protocols/one.lua",
                  PROTOCOL("sensor = true", "vehicle.report(vehicle.read('count'))"));
    bench.is_stuck = true;
    int64_t first_id = fleet_request(fleet, REQUEST("one", ""));
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_run_for(fleet, 5);
    assert_true(fleet_reports(fleet, 1, "mode", "MEASURING"));
    assert_int_equal(bench.request_count, 1);

    assert_true(fleet_command(fleet, "abort", first_id, 0));
    fleet_run_until_all_parked(fleet);
    int64_t second_id = fleet_request(fleet, REQUEST("one", ""));
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_run_for(fleet, 5);
    bench.is_stuck = false;
    json_t *mission = fleet_finish(fleet, second_id);
    assert_reading(mission, "count", 2, 201);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(scripts_of_the_first_release_keep_their_calibration)
{
    struct sensor_configs sensors;

    set_up(&sensors, "up driver old\n up port serial:/dev/ttyUSB1\n up gain 2\n up offset 1\n");
    struct fleet *fleet = fleet_on_bench(&sensors);
    scratch_write(&fleet->scripts, "sensors/old.lua",
                  "return { magnitude = 'case', unit = 'C', extra = 7, read = function()\n"
                  "  local line\n"
                  "  repeat vehicle.sleep(0.1) line = vehicle.instrument_line() until line\n"
                  "  return tonumber(line:match('[%d.]+'))\n"
                  "end }");
    scratch_write(&fleet->scripts, "protocols/driven.lua",
                  PROTOCOL("", "local sensor = vehicle.sensor() assert(sensor.extra == 7)\n"
                               "vehicle.report(flight.measure(sensor, 2))"));
    scratch_write(&fleet->scripts, "protocols/direct.lua",
                  PROTOCOL("", "local line\n"
                               "repeat vehicle.sleep(0.1) line = vehicle.instrument_line() until "
                               "line vehicle.report({ magnitude = 'case', unit = 'C',\n"
                               "  value = tonumber(line:match('[%d.]+')) })"));
    for (int i = 0; i < 2; i++) {
        json_t *mission = fleet_finish(
            fleet, fleet_request(fleet, i ? REQUEST("direct", "") : REQUEST("driven", "")));
        assert_reading(mission, "case", 64, 1);
        json_decref(mission);
    }
    assert_contains(equipment_of(fleet, 1), "{\"magnitude\":\"case\",\"unit\":\"C\"}");
    fleet_free(fleet);
}

TEST(the_check_reads_every_sensor_and_names_each_fault)
{
    struct sensor_configs sensors;
    struct buffer report = { 0 };

    set_up(&sensors, THREE_SENSORS "bus address 2\n spare driver sky\n");
    struct fleet *fleet = fleet_on_bench(&sensors);
    fleet->aircraft[0].config.runs_check = true;
    refit(fleet, 1, &sensors);

    assert_false(vehicle_report_check(fleet->aircraft[0].vehicle, &report));
    assert_contains(report.data, "ok    sensor     irradiance 1624.8 W/m2\n"
                                 "ok    sensor     case 30.5 degC\n"
                                 "ok    sensor     reflected 160 W/m2\n"
                                 "FAIL  sensor     ");
    assert_contains(report.data, "count: nobody answers");
    assert_contains(report.data, "sensor spare: the vehicle has irradiance already");
    buffer_free(&report);

    refit(fleet, 1, &NO_SENSORS);
    assert_true(vehicle_report_check(fleet->aircraft[0].vehicle, &report));
    buffer_free(&report);
    fleet_free(fleet);
}

TEST(work_goes_only_to_vehicles_that_carry_what_it_needs)
{
    const struct aircraft_config aircraft[] = {
        { .sensors = &NO_SENSORS, .has_camera = true },
        { .pad.east_m = 20 },
    };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 2, .aircraft = aircraft });

    fleet_run_for(fleet, 5);
    assert_string_equal(equipment_of(fleet, 1), "{\"sensors\":[],\"camera\":true,\"gimbal\":true}");
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[1, 2, 3]"));
    assert_mentions(mission, "Passed over: vehicle 1 has no sensor.");
    assert_each_measured_once(fleet, mission, 3);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
    assert_int_equal(fleet_count(fleet, "task_camera"), 0);

    scratch_write(&fleet->scripts, "protocols/look.lua", PROTOCOL("camera = true", ""));
    mission = fleet_finish(fleet, fleet_request(fleet, REQUEST("look", "")));
    assert_state(mission, "done");
    assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
    assert_int_equal(fleet->aircraft[1].takeoff_count, 1);
    assert_int_equal(fleet_count(fleet, "task_camera WHERE camera_id = 1"), 1);
    json_decref(mission);

    scratch_write(&fleet->scripts, "protocols/both.lua",
                  PROTOCOL("camera = true, magnitudes = { 'temperature' }", ""));
    assert_refused(fleet, REQUEST("both", ""),
                   "no vehicle can fly both: vehicle 1 has no sensor, vehicle 2 "
                   "has no camera");
    assert_refused(fleet, REQUEST("look", ", \"vehicles\": [2]"), "vehicle 2 has no camera");
    fleet_free(fleet);
}

TEST(a_mission_warns_of_one_magnitude_in_two_units)
{
    struct sensor_configs sensors;
    struct fleet *fleet = fleet_of(2);

    set_up(&sensors, "air driver serial\nair temperature.unit degF");
    refit(fleet, 2, &sensors);
    fleet_request(fleet, REQUEST("measure", ", \"params\": {\"magnitude\": \"irradiance\"}"));
    fleet_request(fleet, REQUEST("measure", ", \"vehicles\": [1]"));
    assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'mixed_units'"), 0);
    fleet_request(fleet, REQUEST("measure", ", \"params\": {\"magnitude\": \"temperature\"}"));
    assert_int_equal(fleet_count(fleet,
                                 "mission_event WHERE code = 'mixed_units' AND message LIKE"
                                 " '%temperature in degC, but vehicle 2 reads it in degF.%'"),
                     1);
    fleet_free(fleet);
}

TEST(the_ground_remembers_equipment_and_refuses_nothing_for_a_vehicle_that_has_not_reported)
{
    struct sensor_configs sensors;
    struct fleet *fleet = fleet_of(1);

    scratch_write(&fleet->scripts, "protocols/shade.lua",
                  PROTOCOL("magnitudes = { 'shade' }", "vehicle.report(vehicle.read('shade'))"));
    fleet_run_for(fleet, 5);
    fleet_cut_off(fleet, 1, true);
    fleet_kill_ground(fleet);
    fleet_restart_ground(fleet);
    assert_contains(equipment_of(fleet, 1), "{\"magnitude\":\"temperature\",\"unit\":\"degC\"}");
    assert_refused(fleet, REQUEST("shade", ""), "vehicle 1 has no sensor for shade");

    struct error err;
    fleet_kill_ground(fleet);
    assert_succeeds(db_execute(fleet->db, "UPDATE vehicle SET equipment = NULL", NULL, &err), err);
    fleet_restart_ground(fleet);
    int64_t mission_id = fleet_request(fleet, REQUEST("shade", ""));
    fleet_cut_off(fleet, 1, false);
    fleet_run_for(fleet, 60);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);

    set_up(&sensors, "roof driver sky\n roof temperature.name shade\n");
    refit(fleet, 1, &sensors);
    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "Vehicle 1 has no sensor for shade.");
    assert_mentions(mission, "measured point 1: shade 27.");
    json_decref(mission);
    fleet_free(fleet);
}

TEST(the_longest_report_gets_through_the_smallest_slot_on_a_poor_radio)
{
    struct sensor_configs sensors;
    struct buffer text = { 0 };
    struct fleet *fleet = fleet_new(
        (struct fleet_config){ .vehicle_count = 1, .slot_bytes = 140, .faults.loss = 0.3 });

    for (int i = 0; i < EQUIPMENT_MAX_MAGNITUDES; i++) {
        if (i % 2 == 0) {
            buffer_append_format(&text, "sensor-number-%d driver serial\n", i / 2);
        }
        buffer_append_format(&text, "sensor-number-%d magnitude_number_0%d.unit furlongs/wk\n",
                             i / 2, i);
    }
    set_up(&sensors, text.data);
    refit(fleet, 1, &sensors);
    fleet_run_for(fleet, 40);
    assert_contains(equipment_of(fleet, 1), "\"magnitude_number_07\",\"unit\":\"furlongs/wk\"");
    assert_int_equal(fleet_count(fleet, "sensor"), EQUIPMENT_MAX_SENSORS);
    buffer_free(&text);
    fleet_free(fleet);
}

static void hear(struct sensor_port *port, const char *bytes, size_t length)
{
    sensor_port_hear(port, 1, (const uint8_t *)bytes, length);
}

TEST(a_line_that_has_lost_some_of_its_digits_is_not_a_shorter_number)
{
    static struct sensor_port port;

    hear(&port, "2.4\n", 4);
    assert_null(sensor_port_take_line(&port, 1));
    hear(&port, "8", 1);
    sensor_port_lose_step(&port);
    hear(&port, "2.4\n", 4);
    assert_null(sensor_port_take_line(&port, 1));
    hear(&port, "81\0.4\n", 6);
    assert_string_equal(sensor_port_take_line(&port, 1), "81?.4");
}

TEST(wrong_settings_are_refused_by_name)
{
    static const char *const cases[][2] = {
        { "a port serial:/dev/x\n", "[sensor a] needs a driver" },
        { "a driver ../x\n", "driver" },
        { "a driver sky\n a driver sky\n", "driver is set twice" },
        { "a driver sky\n a irradiance.gain 1,5\n", "irradiance.gain takes a number" },
        { "a/b driver sky\n", "a sensor's name" },
        { "a driver x\n b driver x\n c driver x\n d driver x\n e driver x\n", "at most 4 sensors" },
        { "a driver x\n a port modbus:/dev/x:9601\n", "baud rate" },
        { "a driver x\n a port serial:/dev/x\n b driver x\n b port serial:/dev/x\n", "one device" },
        { "a driver x\n a port modbus:/dev/x\n b driver x\n b port modbus:/dev/x:9600\n",
          "one device" },
    };
    struct sensor_configs sensors;
    struct error err;

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_false(try_settings(&sensors, cases[i][0], &err));
        assert_contains(err.message, cases[i][1]);
    }
    set_up(&sensors, "a driver x\n a port modbus:/dev/x\n b driver y\n b port modbus:/dev/x\n");
    assert_string_equal(sensors.drivers, "x y");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_magnitude_is_read_calibrated_once_and_stored_under_its_own_sensor),
        cmocka_unit_test(a_reply_that_an_earlier_order_asked_for_is_not_a_reading),
        cmocka_unit_test(scripts_of_the_first_release_keep_their_calibration),
        cmocka_unit_test(the_check_reads_every_sensor_and_names_each_fault),
        cmocka_unit_test(work_goes_only_to_vehicles_that_carry_what_it_needs),
        cmocka_unit_test(
            the_ground_remembers_equipment_and_refuses_nothing_for_a_vehicle_that_has_not_reported),
        cmocka_unit_test(the_longest_report_gets_through_the_smallest_slot_on_a_poor_radio),
        cmocka_unit_test(a_line_that_has_lost_some_of_its_digits_is_not_a_shorter_number),
        cmocka_unit_test(wrong_settings_are_refused_by_name),
        cmocka_unit_test(a_mission_warns_of_one_magnitude_in_two_units),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
