/* Which readings reach the field's estimate. The samples are stored by ingest's own code, and one
 * loader lives through each test, so that its cache is tested too. */
#include "sql/field/reading_loader.h"

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/config/data_folder.h"
#include "core/telemetry/units.h"
#include "sql/db/internal.h"
#include "sql/db/query.h"
#include "sql/field/minute_cache.h"
#include "sql/registry/devices.h"
#include "sql/telemetry/magnitude_index.h"
#include "sql/telemetry/pruning.h"
#include "tests/support/telemetry/sample_feed.h"
#include "tests/support/unit.h"

#define T INT64_C(1700000040000) /* the start of a minute */
#define SECOND INT64_C(1000)
#define MINUTE (60 * SECOND)
#define HERE "'position':{'latitude':37.1,'longitude':-2.3}"
#define FAR "'position':{'latitude':38.1,'longitude':-2.3}"
#define AT_600 "'values':[{'magnitude':'irradiance','value':600,'unit':'W/m2'}]"

static const struct geo_point SITE[] = { { 37.1, -2.3 }, { 37.11, -2.29 } };

static struct sample_feed feed;
static struct db *telemetry;
static struct db *fleet;
static struct reading_loader *loader;
static struct loaded_readings loaded;
static const struct field_readings *const readings = &loaded.readings;
static struct reading_scope scope;
static struct error err;

static void open_in(struct scratch scratch)
{
    sample_feed_open(&feed, scratch);
    telemetry = sample_feed_connect(&feed, DATA_TELEMETRY_DB, db_open_telemetry_to_read);
    fleet = sample_feed_connect(&feed, DATA_FLEET_DB, db_open_fleet);
    loader = reading_loader_new(telemetry, fleet);
    scope = (struct reading_scope){ T, SITE, COUNT_OF(SITE) };
}

static int open_all(void **state)
{
    (void)state;
    open_in(scratch_new());
    return 0;
}

static int close_all(void **state)
{
    (void)state;
    loaded_readings_release(&loaded);
    reading_loader_free(loader);
    db_close(fleet);
    db_close(telemetry);
    sample_feed_close(&feed);
    return 0;
}

static void send_value(int id, int64_t time_ms, const char *magnitude, double value,
                       const char *unit, const char *position)
{
    sample_feed_add(&feed, STREAM_SENSOR, id, time_ms,
                    "'values':[{'magnitude':'%s','value':%.10g,'unit':'%s'}],%s", magnitude, value,
                    unit, position);
}

static void send_sun(int id, int64_t time_ms, double value, const char *position)
{
    send_value(id, time_ms, "irradiance", value, "W/m2", position);
}

static void send_fix(int id, int64_t time_ms, double latitude, double height, const char *more)
{
    sample_feed_add(&feed, STREAM_DRONE, id, time_ms,
                    "'position':{'latitude':%.7f,'longitude':%g,'height':%g},%s", latitude,
                    latitude != 0 ? -2.3 : 0, height, more);
}

static void fix_sensor(int id, const char *text)
{
    struct device sensor = device_with_id(DEVICE_SENSOR, id);
    json_t *body = json_loads(text, 0, NULL);

    assert_succeeds(device_from_json(body, &sensor, &err) &&
                        devices_ensure(feed.intake.fleet, &sensor, &err) &&
                        devices_change(feed.intake.fleet, &sensor, &err),
                    err);
    json_decref(body);
}

/* Returns the number of readings. A loader with an empty cache must give the very same ones. */
static size_t load(const char *magnitude, int64_t time_ms)
{
    struct reading_loader *fresh = reading_loader_new(telemetry, fleet);

    sample_feed_commit(&feed);
    scope.time_ms = time_ms;
    loaded_readings_release(&loaded);
    assert_succeeds(reading_loader_load(fresh, magnitude, &scope, &loaded, &err), err);
    uint64_t digest = loaded.digest;
    loaded_readings_release(&loaded);
    assert_succeeds(reading_loader_load(loader, magnitude, &scope, &loaded, &err), err);
    assert_true(loaded.digest == digest);
    reading_loader_free(fresh);
    return readings->count;
}

static size_t load_sun(int64_t time_ms)
{
    return load("irradiance", time_ms);
}

static size_t count_of(int sensor_id, int64_t since_ms)
{
    size_t count = 0;

    for (size_t i = 0; i < readings->count; i++) {
        count +=
            readings->items[i].sensor_id == sensor_id && readings->items[i].time_ms >= since_ms;
    }
    return count;
}

static void assert_magnitudes(int64_t time_ms, const char *usual, const char *recent)
{
    sample_feed_commit(&feed);
    scope.time_ms = time_ms;
    char *name = reading_loader_usual_magnitude(loader, &scope, &err);
    json_t *list = reading_loader_recent_magnitudes(loader, &scope, &err);
    assert_succeeds(name && list, err);
    char *text = json_to_text(list);

    assert_string_equal(name, usual);
    assert_string_equal(text, recent);
    free(text);
    json_decref(list);
    free(name);
}

TEST(the_window_ends_at_the_newest_reading_that_is_not_in_the_future)
{
    assert_int_equal(load_sun(T), 0);
    assert_string_equal(readings->unit, "");
    send_sun(1, T - 30 * MINUTE + 999, 1, HERE);
    send_sun(1, T - 30 * MINUTE + 1000, 2, HERE);
    send_sun(2, T + 1000, 3, HERE);
    send_sun(1, T + 1, 4, HERE);
    send_sun(1, T + 5000 * MINUTE, 5, HERE);
    assert_int_equal(load_sun(T + 999), 3);
    assert_int_equal(load_sun(T + 4999 * MINUTE), 3);
    assert_near(readings->items[0].value, 2, 0);
    assert_near(readings->items[2].value, 3, 0);
    assert_int_equal(readings->items[2].sensor_id, 2);
    assert_string_equal(readings->unit, "W/m2");
    assert_int_equal(load_sun(T + 5000 * MINUTE), 1);
    assert_int_equal(load_sun(T), 2);
}

TEST(only_numbers_of_the_magnitude_count)
{
    sample_feed_add(&feed, STREAM_SENSOR, 1, T,
                    "'values':[{'value':1},{'magnitude':'irradiance','value':null},"
                    "{'magnitude':'irradiance'},{'magnitude':'Irradiance','value':2}]," HERE);
    sample_feed_add(&feed, STREAM_SENSOR, 1, T + 1, "'values':[]," HERE);
    sample_feed_add(&feed, STREAM_SENSOR, 1, T + 2, AT_600 ",'position':{'latitude':'north'}");
    assert_int_equal(load_sun(T + MINUTE), 0);
    sample_feed_add(&feed, STREAM_SENSOR, 1, T + 3,
                    "'values':[{'magnitude':'presi\\u00f3n','value':0,'tilt':12.5}]," HERE);
    assert_int_equal(load("presión", T + MINUTE), 1);
    assert_near(readings->items[0].tilt_deg, 12.5, 0);
    assert_true(isnan(readings->items[0].height_m));
}

TEST(a_late_sample_is_found_in_a_minute_that_was_already_read)
{
    send_sun(1, T, 1, HERE);
    assert_int_equal(load_sun(T + 5 * MINUTE), 1);
    uint64_t digest = loaded.digest;
    send_sun(1, T + 2, 2, HERE);
    assert_int_equal(load_sun(T + 5 * MINUTE), 2);
    assert_true(loaded.digest != digest);
    send_sun(1, T + 2 * MINUTE, 3, HERE);
    for (size_t count = 3; count < 7; count++) {
        assert_int_equal(load_sun(T + 5 * MINUTE), count);
        send_sun(1, T + 1, (double)count, HERE);
    }
}

TEST(a_reading_is_placed_between_its_drones_fixes)
{
    send_fix(1, T - 2 * SECOND, 37.100, 40, "'attitude':{'roll':0.3,'pitch':0,'yaw':1}");
    send_fix(1, T + 1 * SECOND, 0, 0, "");
    send_fix(1, T + 8 * SECOND, 37.101, 50, "");
    send_fix(1, T + 50 * SECOND, 37.109, 50, "");
    send_sun(1, T, 1, "");
    send_sun(1, T + 10 * SECOND, 2, "");
    send_sun(1, T + 30 * SECOND, 3, ""); /* in a long gap */
    send_sun(1, T + 3 * MINUTE, 4, "");
    assert_int_equal(load_sun(T + 5 * MINUTE), 2);
    assert_near(readings->items[0].place.latitude_deg, 37.1002, 1e-9);
    assert_near(readings->items[0].height_m, 42, 1e-9);
    assert_near(readings->items[0].tilt_deg, 17.19, 0.01);
    assert_near(readings->items[1].place.latitude_deg, 37.101, 1e-9);
    assert_true(isnan(readings->items[1].tilt_deg));

    send_fix(1, T + 30 * SECOND, 37.105, 50, "");
    assert_int_equal(load_sun(T + 5 * MINUTE), 3);
    assert_near(readings->items[2].place.latitude_deg, 37.105, 1e-9);

    /* At that time, the fix after the reading was not yet known. */
    assert_int_equal(load_sun(T + SECOND), 1);
    assert_near(readings->items[0].place.latitude_deg, 37.1, 1e-9);
}

TEST(a_drone_that_speaks_after_its_sensor_places_the_readings)
{
    send_sun(1, T, 1, "");
    assert_int_equal(load_sun(T + MINUTE), 0);
    send_fix(1, T - SECOND, 37.1, 40, "'attitude':{'roll':0.5,'pitch':0,'yaw':270}");
    assert_int_equal(load_sun(T + MINUTE), 1);
    assert_near(readings->items[0].tilt_deg, 0.5, 1e-6); /* the yaw shows that these are degrees */
}

TEST(a_recent_fix_places_a_reading_as_it_is)
{
    send_fix(1, T, 37.100, 40, "");
    send_fix(1, T + SECOND, 37.101, 40, "");
    for (int64_t time_ms = T + 100; time_ms < T + SECOND; time_ms += 200) {
        send_sun(1, time_ms, 1, "");
    }
    assert_int_equal(load_sun(T + MINUTE), 5);
    assert_near(readings->items[0].place.latitude_deg, 37.1, 0);
    assert_near(readings->items[1].place.latitude_deg, 37.1003, 1e-9);
    assert_near(readings->items[4].place.latitude_deg, 37.1009, 1e-9);
}

TEST(a_landed_drones_readings_are_left_out)
{
    send_fix(1, T, 37.1, 40, "'landed':false");
    send_sun(1, T, 600, "");
    for (int64_t time_ms = T + SECOND; time_ms < T + 50 * MINUTE; time_ms += 20 * SECOND) {
        send_fix(1, time_ms, 37.1, 7, "'landed':true");
        send_sun(1, time_ms, 0, "");
    }
    assert_int_equal(load_sun(T + 50 * MINUTE), 1);
    assert_near(readings->items[0].value, 600, 0);
}

TEST(a_sensor_that_is_carried_at_ground_level_counts)
{
    send_fix(1, T, 37.1, 0, "");
    send_sun(1, T, 600, "");
    send_fix(2, T, 37.1, 0.8, "");
    send_sun(2, T, 600, "'position':{'latitude':37.1,'longitude':-2.3,'height':0.8}");
    assert_int_equal(load_sun(T), 2);
    assert_magnitudes(T, "irradiance", "[\"irradiance\"]");
}

TEST(another_sites_readings_neither_count_nor_move_the_window)
{
    send_sun(1, T, 1, HERE);
    send_sun(2, T, 1, "'position':{'latitude':37.15,'longitude':-2.3}");
    for (int minute = 0; minute <= 200; minute++) {
        send_sun(3, T + minute * MINUTE + 1, 2, FAR);
        send_sun(4, T + minute * MINUTE + 1, 2, "");
    }
    assert_int_equal(load_sun(T + 200 * MINUTE), 2);
    assert_int_equal(count_of(3, 0), 0);
    assert_true(loaded.has_far_readings);
    assert_int_equal(load_sun(T + 232 * MINUTE), 2);
    assert_false(loaded.has_far_readings);

    scope.place_count = 0; /* now the site is where most of the sensors are */
    assert_int_equal(load_sun(T + SECOND), 2);
    assert_int_equal(count_of(3, 0), 0);
    assert_int_equal(load_sun(T + 200 * MINUTE + 1), 31);
    assert_int_equal(count_of(3, 0), 31);
}

TEST(a_fixed_sensors_readings_are_where_it_stood_at_the_time)
{
    for (int i = 0; i < 3; i++) {
        send_sun(1, T + i * SECOND, i, "");
    }
    assert_int_equal(load_sun(T + MINUTE), 0);
    fix_sensor(1, "{\"latitude\":37.105,\"longitude\":-2.3,\"height\":0}");
    assert_int_equal(load_sun(T + MINUTE), 3);
    assert_true(loaded.is_fixed[0]);
    fix_sensor(1, "{\"latitude\":37.105,\"longitude\":-2.3,\"formerPlaces\":["
                  "{\"until\":1700000040500},"
                  "{\"until\":1700000042000,\"latitude\":37.1,\"longitude\":-2.3,\"height\":3}]}");
    assert_int_equal(load_sun(T + MINUTE), 2);
    assert_near(readings->items[0].place.latitude_deg, 37.1, 0);
    assert_near(readings->items[0].height_m, 3, 0);
    assert_near(readings->items[1].place.latitude_deg, 37.105, 0);

    db_set_lock_timeout(fleet, 0);
    assert_succeeds(db_begin_exclusive(feed.intake.fleet, &err), err);
    loaded_readings_release(&loaded);
    assert_succeeds(reading_loader_load(loader, "irradiance", &scope, &loaded, &err), err);
    assert_int_equal(readings->count, 2);
    db_end(feed.intake.fleet, false, &err);
}

TEST(too_many_readings_are_thinned_fairly_and_keep_the_newest)
{
    for (int64_t age_ms = 0; age_ms < 30 * MINUTE; age_ms += 50) {
        send_sun(1, T - 1 - age_ms, 1, HERE);
        if (age_ms % (2 * SECOND) == 0) {
            send_sun(2, T - 1 - age_ms, 2, HERE);
        }
    }
    assert_in_range(load_sun(T), 5000, 20000);
    assert_int_equal(count_of(2, 0), 900);
    assert_int_equal(count_of(1, T - 1), 1);
    assert_true(count_of(1, T - 5 * MINUTE) > count_of(1, 0) / 3);
    assert_true(count_of(1, 0) > count_of(1, T - 29 * MINUTE));
}

TEST(units_are_converted_or_left_out)
{
    send_value(1, T, "irradiance", 500, "W/m²", HERE);
    send_value(2, T, "irradiance", 500, "W/m²", HERE);
    send_value(3, T, "irradiance", 500, "W m-2", HERE);
    send_value(4, T, "irradiance", 0.5, "kW/m^2", HERE);
    for (int i = 0; i < 10; i++) {
        send_value(5, T + i, "irradiance", 60000, "lux", HERE);
    }
    assert_int_equal(load_sun(T + MINUTE), 4);
    assert_string_equal(readings->unit, "W/m²");
    assert_int_equal(loaded.other_unit_count, 10);
    for (size_t i = 0; i < readings->count; i++) {
        assert_near(readings->items[i].value, 500, 1e-9);
    }
}

/* Returns NAN if there is no conversion. */
static double convert(double value, const char *from, const char *to)
{
    struct unit_conversion by;

    return units_find_conversion(from, to, &by) ? value * by.scale + by.offset : NAN;
}

TEST(only_certain_conversions_are_made)
{
    assert_near(convert(300, "K", "°C"), 26.85, 1e-9);
    assert_near(convert(212, "°F", "K"), 373.15, 1e-9);
    assert_near(convert(20, "ºC", "degC"), 20, 0);
    assert_near(convert(36, "km/h", "m s⁻¹"), 10, 1e-9);
    assert_near(convert(10, "kt", "km/h"), 18.52, 1e-9);
    assert_near(convert(101325, "Pa", "hPa"), 1013.25, 1e-9);
    assert_near(convert(7, "µg/m³", "ug/m3"), 7, 0);
    assert_true(isnan(convert(1, "mW", "MW")));
    assert_true(isnan(convert(1, "", "W/m2")));
    assert_true(isnan(convert(1, "K", "Pa")));
}

TEST(the_wind_is_the_recent_mean_of_where_the_air_goes)
{
    send_sun(1, T, 600, HERE);
    send_value(2, T, "wind", 36, "km/h", "");
    assert_int_equal(load_sun(T), 1);
    assert_true(isnan(readings->wind.east_m));

    send_value(3, T - 2, "wind_direction", 350, "°", HERE);
    send_value(3, T - 1, "wind_direction", 10, "deg", HERE);
    send_value(3, T, "wind_direction", 999, "deg", HERE);
    send_value(4, T, "wind_direction", 90, "deg", FAR);
    send_value(5, T, "wind_direction", 90, "deg", "");
    load_sun(T);
    assert_near(readings->wind.north_m, -9.848, 0.001);
    assert_near(readings->wind.east_m, 0, 1e-9);

    load_sun(T + 16 * MINUTE);
    assert_true(isnan(readings->wind.east_m));
    send_value(2, T + 16 * MINUTE, "wind_speed", 4, "m/s", HERE);
    send_value(3, T + 16 * MINUTE, "wind_direction", 270, "", HERE);
    load_sun(T + 16 * MINUTE);
    assert_near(readings->wind.east_m, 4, 1e-9);
}

TEST(the_usual_magnitude_is_irradiance_or_else_the_commonest)
{
    assert_magnitudes(T, "irradiance", "[]");
    send_value(1, T, "co2", 400, "ppm", HERE);
    for (int id = 1; id <= 3; id++) {
        send_value(id, T, "noise", 50, "dB", "");
        send_value(10 + id, T, "ozone", 50, "ppb", FAR);
        send_value(id / 2 + 1, T - MINUTE, "temperature", 20, "degC", HERE);
    }
    assert_magnitudes(T, "temperature", "[\"co2\",\"temperature\"]");
    send_sun(1, T + 100 * MINUTE, 600, HERE);
    send_value(1, T + 200 * MINUTE, "co2", 400, "ppm", HERE);
    assert_magnitudes(T + 99 * MINUTE, "temperature", "[]");
    assert_magnitudes(T + 200 * MINUTE, "irradiance", "[\"co2\"]");
}

TEST(a_sensor_may_give_a_place_with_only_some_of_its_samples)
{
    send_value(1, T, "irradiance", 600, "W/m2", HERE);
    send_value(1, T + SECOND, "irradiance", 600, "W/m2", "");
    send_value(1, T + 2 * SECOND, "battery", 12, "V", "");
    assert_magnitudes(T + MINUTE, "irradiance", "[\"irradiance\"]");
    assert_int_equal(load_sun(T + MINUTE), 1);
}

static int64_t revision(void)
{
    int64_t revision = 0;

    sample_feed_commit(&feed);
    assert_succeeds(reading_loader_revision(loader, &revision, &err), err);
    return revision;
}

TEST(the_revision_changes_with_either_database)
{
    send_sun(1, T, 600, "");
    int64_t first = revision();
    assert_int_equal(revision(), first);
    send_sun(1, T + 1, 600, "");
    int64_t second = revision();
    fix_sensor(1, "{\"latitude\":37.1,\"longitude\":-2.3}");
    assert_true(first != second && revision() != second);
}

TEST(the_cache_lets_go_of_minutes_that_are_no_longer_used)
{
    struct minute_request request = { "irradiance", .until_ms = T + 9 * MINUTE, .quota = 1 };
    struct minute_cache cache = { 0 };
    size_t bytes_of_one = 0;

    for (int i = 0; i < 3; i++) {
        request.entry.minute = T / MINUTE + i;
        cache.young_until_ms = 0;
        assert_succeeds(minute_cache_get(&cache, telemetry, &request, &err), err);
        bytes_of_one = i ? bytes_of_one : cache.young_bytes;
    }
    assert_int_equal(cache.young_bytes, bytes_of_one);
    assert_true(cache.young_until_ms > 0);
    minute_cache_release(&cache);
}

static int64_t prune(int64_t oldest_ms)
{
    int64_t minutes_left = -1;

    for (bool worked = true; worked;) {
        assert_succeeds(
            pruning_step(feed.intake.telemetry, &(struct retention){ oldest_ms, 0 }, &worked, &err),
            err);
    }
    recorder_forget_streams(feed.intake.recorder);
    db_select_integer(telemetry, "SELECT count(*) FROM magnitude_minute", NULL, &minutes_left,
                      &err);
    return minutes_left;
}

TEST(deleted_samples_leave_the_readings_and_the_index)
{
    for (int i = 0; i < 6; i++) {
        send_sun(1, T + 30 * SECOND * i, 1, HERE);
        send_sun(2, T + 30 * SECOND * i, 2, HERE);
    }
    assert_int_equal(load_sun(T + 5 * MINUTE), 12);
    assert_succeeds(pruning_delete_streams(feed.intake.telemetry, 2, 0, &err), err);
    assert_int_equal(load_sun(T + 5 * MINUTE), 6);
    assert_int_equal(prune(T + 70 * SECOND), 2);
    assert_int_equal(load_sun(T + 5 * MINUTE), 3);
}

TEST(samples_of_format_1_give_a_field_once_ingest_has_caught_up)
{
    struct scratch scratch = scratch_new();
    char *path = scratch_path(&scratch, DATA_TELEMETRY_DB);
    struct buffer dump = { 0 };
    sqlite3 *old;

    close_all(NULL);
    db_close(sample_feed_connect(&(struct sample_feed){ .scratch = scratch }, DATA_FLEET_DB,
                                 db_open_fleet));
    assert_succeeds(file_read("tests/formats/1/telemetry.sql", 1 << 20, &dump, &err), err);
    /* Its one reading of irradiance is repeated for each second of three hours. */
    buffer_append_text(&dump, "WITH RECURSIVE n (n) AS (VALUES (0) UNION ALL SELECT n + 1 FROM n"
                              " LIMIT 10800) INSERT INTO sample SELECT 2, 1700000040000 - 1000 * n,"
                              " 0, (SELECT members FROM sample WHERE stream_id = 2) FROM n;"
                              "UPDATE stream SET not_before = 0 WHERE id = 2");
    assert_int_equal(sqlite3_open(path, &old), SQLITE_OK);
    assert_int_equal(sqlite3_exec(old, dump.data, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(old);
    open_in(scratch);
    scope.place_count = 0;
    assert_int_equal(load_sun(T), 0);
    for (bool is_done = false; !is_done;) {
        assert_succeeds(magnitude_index_catch_up(feed.intake.telemetry, &is_done, &err), err);
    }
    for (int minutes = 0; minutes < 150; minutes += 25) {
        assert_int_equal(load_sun(T - minutes * MINUTE), 1801);
    }
    buffer_free(&dump);
    free(path);
}

/* Returns SQLite's steps for all the loader's questions, asked of an empty cache. */
static long steps_to_load(void)
{
    long steps = 0;

    reading_loader_free(loader);
    loader = reading_loader_new(telemetry, fleet);
    assert_int_equal(load_sun(T), 30);
    assert_int_equal(load("never", T), 0);
    assert_int_equal(load("long ago", T), 1);
    assert_magnitudes(T, "irradiance", "[\"irradiance\",\"temperature\"]");
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(db_handle(telemetry), each));) {
        steps += sqlite3_stmt_status(each, SQLITE_STMTSTATUS_VM_STEP, true);
    }
    return steps;
}

static void send_minutes(int first, int last)
{
    for (int age = first; age <= last; age++) {
        int id = 1 + age / 10;
        send_fix(id, T - age * MINUTE - 1, 37.1, 40, "");
        send_sun(id, T - age * MINUTE - 1, 600, "");
        send_value(id, T - age * MINUTE - 2, "temperature", 20, "degC", "");
    }
}

TEST(the_work_does_not_grow_with_the_history)
{
    send_value(9999, T - 99999 * MINUTE, "long ago", 1, "m", HERE);
    send_minutes(0, 29);
    send_minutes(31, 300);
    long steps = steps_to_load();
    send_minutes(301, 6000);
    assert_in_range(steps_to_load(), steps / 2, steps + steps / 20);
}

#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, open_all, close_all)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_STORE(the_window_ends_at_the_newest_reading_that_is_not_in_the_future),
        WITH_STORE(only_numbers_of_the_magnitude_count),
        WITH_STORE(a_late_sample_is_found_in_a_minute_that_was_already_read),
        WITH_STORE(a_reading_is_placed_between_its_drones_fixes),
        WITH_STORE(a_drone_that_speaks_after_its_sensor_places_the_readings),
        WITH_STORE(a_recent_fix_places_a_reading_as_it_is),
        WITH_STORE(a_landed_drones_readings_are_left_out),
        WITH_STORE(a_sensor_that_is_carried_at_ground_level_counts),
        WITH_STORE(another_sites_readings_neither_count_nor_move_the_window),
        WITH_STORE(a_fixed_sensors_readings_are_where_it_stood_at_the_time),
        WITH_STORE(too_many_readings_are_thinned_fairly_and_keep_the_newest),
        WITH_STORE(units_are_converted_or_left_out),
        cmocka_unit_test(only_certain_conversions_are_made),
        WITH_STORE(the_wind_is_the_recent_mean_of_where_the_air_goes),
        WITH_STORE(the_usual_magnitude_is_irradiance_or_else_the_commonest),
        WITH_STORE(a_sensor_may_give_a_place_with_only_some_of_its_samples),
        WITH_STORE(the_revision_changes_with_either_database),
        WITH_STORE(the_cache_lets_go_of_minutes_that_are_no_longer_used),
        WITH_STORE(deleted_samples_leave_the_readings_and_the_index),
        WITH_STORE(samples_of_format_1_give_a_field_once_ingest_has_caught_up),
        WITH_STORE(the_work_does_not_grow_with_the_history),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
