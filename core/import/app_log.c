/* Reads the CSV tables that Airdata, Litchi and the converters of DJI's flight records write. They
 * hold the same quantities under different headings, and each heading states its unit. */
#include <stdio.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/import/flight_log.h"
#include "core/import/log_table.h"
#include "core/import/readers.h"

enum quantity {
    LATITUDE,
    LONGITUDE,
    ELAPSED,
    HEIGHT,
    ALTITUDE,
    NORTH,
    EAST,
    DOWN,
    ROLL,
    PITCH,
    YAW,
    BATTERY,
    NUMBER_COUNT,
    UTC = NUMBER_COUNT,
    LOCAL_TIME,
    MODE,
    MESSAGE,
    WARNING,
    QUANTITY_COUNT,
};

/* A list ends with a NULL name. The name "" allows a heading without a unit. */
struct unit {
    const char *name;
    double factor;
};

static const struct unit ANGLES[] = { { "", 1 }, { "deg", 1 }, { "degrees", 1 }, { 0 } };
static const struct unit SHARES[] = { { "", 1 }, { "percent", 1 }, { 0 } };
static const struct unit LENGTHS[] = {
    { "", 1 },          { "m", 1 },       { "meters", 1 }, { "metres", 1 },
    { "feet", 0.3048 }, { "ft", 0.3048 }, { 0 },
};
static const struct unit SPEEDS[] = {
    { "", 1 },
    { "m/s", 1 },
    { "mps", 1 },
    { "mph", 0.44704 },
    { "km/h", 1 / 3.6 },
    { "kmh", 1 / 3.6 },
    { "kph", 1 / 3.6 },
    { "knots", 1852 / 3600.0 },
    { 0 },
};

/* An earlier row is preferred to a later one. Litchi's `altitude` is above the place of take-off.
 * Airdata's is not, but Airdata has a better heading. DJI's axes are north, east and down. */
static const struct heading {
    const char *name;
    enum quantity quantity;
    const struct unit *units; /* NULL if the name is the whole heading */
} HEADINGS[] = {
    { "latitude", LATITUDE, ANGLES },
    { "OSD.latitude", LATITUDE, ANGLES },
    { "longitude", LONGITUDE, ANGLES },
    { "OSD.longitude", LONGITUDE, ANGLES },
    { "time(millisecond)", ELAPSED, NULL },
    { "time(milliseconds)", ELAPSED, NULL },
    { "OSD.flyTime [s]", ELAPSED, NULL },
    { "datetime(utc)", UTC, NULL },
    { "CUSTOM.updateTime", UTC, NULL },
    { "datetime(local)", LOCAL_TIME, NULL },
    { "height_above_takeoff", HEIGHT, LENGTHS },
    { "ascent", HEIGHT, LENGTHS },
    { "OSD.height", HEIGHT, LENGTHS },
    { "altitude", HEIGHT, LENGTHS },
    { "altitude_above_seaLevel", ALTITUDE, LENGTHS },
    { "xSpeed", NORTH, SPEEDS },
    { "velocityX", NORTH, SPEEDS },
    { "OSD.xSpeed", NORTH, SPEEDS },
    { "ySpeed", EAST, SPEEDS },
    { "velocityY", EAST, SPEEDS },
    { "OSD.ySpeed", EAST, SPEEDS },
    { "zSpeed", DOWN, SPEEDS },
    { "velocityZ", DOWN, SPEEDS },
    { "OSD.zSpeed", DOWN, SPEEDS },
    { "roll", ROLL, ANGLES },
    { "OSD.roll", ROLL, ANGLES },
    { "pitch", PITCH, ANGLES },
    { "OSD.pitch", PITCH, ANGLES },
    { "compass_heading", YAW, ANGLES },
    { "yaw", YAW, ANGLES },
    { "OSD.yaw", YAW, ANGLES },
    { "battery_percent", BATTERY, SHARES },
    { "remainPowerPercent", BATTERY, SHARES },
    { "BATTERY.chargeLevel", BATTERY, SHARES },
    { "SMART_BATTERY.battery", BATTERY, SHARES },
    { "flycState", MODE, NULL },
    { "flightmode", MODE, NULL },
    { "OSD.flycState", MODE, NULL },
    { "message", MESSAGE, NULL },
    { "App_Tip", MESSAGE, NULL },
    { "APP.tip", MESSAGE, NULL },
    { "APP_TIP.tip", MESSAGE, NULL },
    { "App_Warning", WARNING, NULL },
    { "APP.warning", WARNING, NULL },
    { "APP_WARN.warn", WARNING, NULL },
};

/* The clock is taken to have been set anew if it differs from the elapsed time by this much. */
enum { CLOCK_JUMP_MS = 2000 };

struct column {
    size_t index;
    double factor; /* NAN if the unit is not known */
    char heading[64];
};

struct reading {
    struct column columns[QUANTITY_COUNT];
    struct flight_log log;
    double first_utc_ms;
};

/* Returns false unless the cell is the name, with or without a unit in brackets. */
static bool match_heading(const struct heading *heading, const char *cell, double *factor)
{
    const char *rest = log_table_after_name(cell, heading->name);
    const struct unit *unit = heading->units;

    if (!rest || !unit) {
        *factor = strstr(heading->name, "[s]") ? 1000 : 1;
        return rest && log_table_is_name(rest, "");
    }
    while (unit->name && !log_table_is_name(rest, unit->name)) {
        unit++;
    }
    *factor = unit->name ? unit->factor : NAN;
    rest += strspn(rest, " ");
    return unit->name || *rest == '(' || *rest == '[';
}

static bool has(const struct reading *reading, enum quantity quantity)
{
    return reading->columns[quantity].index != LOG_NO_COLUMN;
}

/* A list of surveyed points may have dates too, so a date alone does not make a log. */
static bool is_header(void *context, const struct csv_row *row)
{
    struct reading *reading = context;

    for (size_t i = 0; i < QUANTITY_COUNT; i++) {
        reading->columns[i].index = LOG_NO_COLUMN;
    }
    for (const struct heading *heading = HEADINGS; heading < HEADINGS + COUNT_OF(HEADINGS);
         heading++) {
        struct column *column = &reading->columns[heading->quantity];
        for (size_t i = 0; i < row->count && !has(reading, heading->quantity); i++) {
            if (match_heading(heading, row->cells[i], &column->factor)) {
                column->index = i;
                text_copy(column->heading, sizeof column->heading, row->cells[i]);
            }
        }
    }
    return has(reading, LATITUDE) && has(reading, LONGITUDE) &&
           (has(reading, ELAPSED) || ((has(reading, UTC) || has(reading, LOCAL_TIME)) &&
                                      (has(reading, BATTERY) || has(reading, MODE))));
}

enum app_log app_log_recognise(const struct recording *file)
{
    struct reading reading;
    struct log_table table;

    if (!log_table_find(file, is_header, &reading, &table)) {
        return APP_LOG_NONE;
    }
    if (strchr(reading.columns[LATITUDE].heading, '.')) {
        return APP_LOG_DJI;
    }
    return has(&reading, LOCAL_TIME) ? APP_LOG_LITCHI : APP_LOG_AIRDATA;
}

static const char *cell_of(const struct reading *reading, const struct csv_row *row,
                           enum quantity quantity)
{
    return log_table_cell(row, reading->columns[quantity].index);
}

/* The year must come first. 01/02/2025 could be in either of two months. */
static bool read_utc(const struct reading *reading, const struct csv_row *row, double *utc_ms,
                     struct error *err)
{
    const char *cell = cell_of(reading, row, UTC);
    char text[48];
    int64_t time_ms;

    *utc_ms = NAN;
    if (!*cell) {
        return true;
    }
    text_copy(text, sizeof text, cell);
    for (char *mark = text; (mark = strpbrk(mark, "/,"));) {
        *mark = *mark == '/' ? '-' : '.';
    }
    if (strspn(text, "0123456789") != 4 || !strchr(text, ':') ||
        !flight_log_read_utc(text, &time_ms, err)) {
        return LOG_TABLE_FAIL(err, row,
                              "%s must be like 2025-06-21 12:00:00, not '%.40s'; if a spreadsheet "
                              "has changed it, import the original file",
                              reading->columns[UTC].heading, cell);
    }
    *utc_ms = flight_log_is_true_time((double)time_ms) ? (double)time_ms : NAN;
    return true;
}

/* The latitude shows which decimal mark the table uses. */
static bool read_numbers(const struct reading *reading, const struct csv_row *row, double *numbers,
                         struct error *err)
{
    const char *mark = strpbrk(cell_of(reading, row, LATITUDE), ".,");

    for (enum quantity quantity = LATITUDE; quantity < NUMBER_COUNT; quantity++) {
        const struct column *column = &reading->columns[quantity];
        const char *cell = cell_of(reading, row, quantity);
        if (!log_table_number(cell, mark ? *mark == ',' : strchr(cell, ',') != NULL,
                              &numbers[quantity])) {
            return LOG_TABLE_FAIL(err, row, "%s must be a plain number, not '%.40s'",
                                  column->heading, cell);
        }
        numbers[quantity] *= column->factor;
    }
    return !(fabs(numbers[LATITUDE]) > 90 || fabs(numbers[LONGITUDE]) > 180) ||
           LOG_TABLE_FAIL(err, row, "%g, %g is not a latitude and a longitude", numbers[LATITUDE],
                          numbers[LONGITUDE]);
}

/* Airdata states UTC in whole seconds, so the fraction is known only where the second changes. The
 * survey stops there, or at a fault that the next pass will report. */
static bool survey_row(void *context, const struct csv_row *row, struct error *err)
{
    struct reading *reading = context;
    struct log_clock *clock = &reading->log.clock;
    double numbers[NUMBER_COUNT];
    double utc_ms;

    if (!read_numbers(reading, row, numbers, err) || !read_utc(reading, row, &utc_ms, err)) {
        return false;
    }
    clock->offset_ms = fmax(clock->offset_ms, utc_ms - numbers[ELAPSED]);
    reading->first_utc_ms = fmin(reading->first_utc_ms, utc_ms);
    return !(utc_ms > reading->first_utc_ms);
}

static bool follow_row(void *context, const struct csv_row *row, struct error *err)
{
    struct reading *reading = context;
    struct flight_log *log = &reading->log;
    double numbers[NUMBER_COUNT];
    double utc_ms;

    if (!read_numbers(reading, row, numbers, err) || !read_utc(reading, row, &utc_ms, err)) {
        return false;
    }
    double log_ms = has(reading, ELAPSED) ? numbers[ELAPSED] : utc_ms;
    if (isfinite(utc_ms - log_ms) &&
        !(fabs(utc_ms - log_ms - log->clock.offset_ms) < CLOCK_JUMP_MS)) {
        log->clock.offset_ms = utc_ms - log_ms;
    }
    log->state = (struct log_state){
        .place = { numbers[LATITUDE], numbers[LONGITUDE] },
        .altitude_m = numbers[ALTITUDE],
        .height_m = numbers[HEIGHT],
        .roll_rad = geo_radians(numbers[ROLL]),
        .pitch_rad = geo_radians(numbers[PITCH]),
        .yaw_rad = geo_radians(remainder(numbers[YAW], 360)),
        .north_m_s = numbers[NORTH],
        .east_m_s = numbers[EAST],
        .down_m_s = numbers[DOWN],
        .battery_pct = numbers[BATTERY],
    };
    text_copy(log->state.mode, sizeof log->state.mode, cell_of(reading, row, MODE));

    const char *tip = cell_of(reading, row, MESSAGE);
    const char *warning = cell_of(reading, row, WARNING);
    char message[sizeof log->last_message];
    snprintf(message, sizeof message, "%s%s%s", warning, *warning && *tip ? " " : "", tip);
    flight_log_add_message(log, log_ms, message, strlen(message));
    if (geo_is_fix(log->state.place)) {
        flight_log_add_sample(log, log_ms);
    }
    return log->ok;
}

static bool check_columns(const struct reading *reading, struct error *err)
{
    for (enum quantity quantity = LATITUDE; quantity < NUMBER_COUNT; quantity++) {
        if (has(reading, quantity) && isnan(reading->columns[quantity].factor)) {
            return FAIL(err, ERROR_INVALID, "bad_log", "the unit of the column '%s' is not known",
                        reading->columns[quantity].heading);
        }
    }
    return has(reading, ELAPSED) || has(reading, UTC) ||
           FAIL(err, ERROR_INVALID, "bad_log",
                "it has only local times; it needs the column datetime(utc) or time(millisecond)");
}

bool app_log_read(struct recording *recording, struct recording_sink sink, struct error *err)
{
    struct reading reading = { .log = flight_log_open(recording, sink, err), .first_utc_ms = NAN };
    struct log_table table;

    if (log_table_find(recording, is_header, &reading, &table)) {
        log_table_read(recording, &table, survey_row, &reading, err);
        reading.log.ok = check_columns(&reading, err) &&
                         log_table_read(recording, &table, follow_row, &reading, err);
    }
    return flight_log_close(&reading.log, "rows with a position");
}
