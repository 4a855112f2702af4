/* Reads a flight from the records of ArduPilot's log. A first pass finds the true time, and which
 * records the log has. A second pass follows the aircraft. */
#include <stdio.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/import/dataflash.h"
#include "core/import/flight_log.h"
#include "core/import/readers.h"

enum { FIX_3D = 3 };

static const double GPS_EPOCH_MS = 315964800e3; /* 6 January 1980 */
static const double WEEK_MS = 604800e3;

static const char *const COPTER_MODES[] = {
    "STABILIZE", "ACRO",       "ALT_HOLD",     "AUTO",      "GUIDED",   "LOITER",
    "RTL",       "CIRCLE",     NULL,           "LAND",      NULL,       "DRIFT",
    NULL,        "SPORT",      "FLIP",         "AUTOTUNE",  "POSHOLD",  "BRAKE",
    "THROW",     "AVOID_ADSB", "GUIDED_NOGPS", "SMART_RTL", "FLOWHOLD", "FOLLOW",
    "ZIGZAG",    "SYSTEMID",   "AUTOROTATE",   "AUTO_RTL",  "TURTLE",
};

static const char *const PLANE_MODES[] = {
    "MANUAL",     "CIRCLE",    "STABILIZE",    "TRAINING",   "ACRO",   "FBWA",    "FBWB",
    "CRUISE",     "AUTOTUNE",  NULL,           "AUTO",       "RTL",    "LOITER",  "TAKEOFF",
    "AVOID_ADSB", "GUIDED",    "INITIALISING", "QSTABILIZE", "QHOVER", "QLOITER", "QLAND",
    "QRTL",       "QAUTOTUNE", "QACRO",        "THERMAL",
};

/* Each kind of vehicle numbers its modes in its own way, and names itself in its first message. */
static const struct firmware {
    const char *name;
    const char *const *modes;
    size_t mode_count;
} FIRMWARES[] = {
    { "ArduCopter", COPTER_MODES, COUNT_OF(COPTER_MODES) },
    { "APM:Copter", COPTER_MODES, COUNT_OF(COPTER_MODES) },
    { "ArduPlane", PLANE_MODES, COUNT_OF(PLANE_MODES) },
};

struct reading {
    struct flight_log log;
    const struct firmware *firmware; /* NULL for any other */
    /* The autopilot's own estimates are better than the receiver's, if the log has them. */
    bool has_position_estimate;
    bool has_speed_estimate;
    double now_ms; /* since the autopilot started; some old records have no time of their own */
    double first_ms;
};

/* Before 2015, times were in milliseconds, and the GPS record used TimeMS for the time of week. */
static double time_of(struct reading *reading, const struct log_record *record)
{
    double time_ms = log_has(record, "TimeUS") ? log_number(record, "TimeUS") / 1000
                                               : log_either(record, "T", "TimeMS");

    reading->now_ms = isnan(time_ms) ? reading->now_ms : time_ms;
    return reading->now_ms;
}

static struct geo_point place_of(const struct log_record *record)
{
    return (struct geo_point){ log_number(record, "Lat"), log_number(record, "Lng") };
}

/* Of several receivers, U marks the receiver that the autopilot is using. */
static bool is_usable_fix(const struct log_record *gps)
{
    bool is_in_use = log_has(gps, "I") ? log_number(gps, "U") != 0 : true;

    return is_in_use && log_number(gps, "Status") >= FIX_3D;
}

/* GPS time has no leap seconds. It has been 18 s ahead of UTC since 2017. */
static double utc_of_gps_time(double gps_ms)
{
    static const double LEAPS_SINCE_2009_MS[] = { 1341100800e3, 1435708800e3, 1483228800e3 };
    double utc_ms = gps_ms - 15e3;

    for (size_t i = 0; i < COUNT_OF(LEAPS_SINCE_2009_MS); i++) {
        utc_ms -= utc_ms > LEAPS_SINCE_2009_MS[i] ? 1000 : 0;
    }
    return utc_ms;
}

static void survey_gps(void *context, const struct log_record *gps)
{
    struct reading *reading = context;
    double gps_ms =
        GPS_EPOCH_MS + log_either(gps, "GWk", "Week") * WEEK_MS + log_either(gps, "GMS", "TimeMS");

    if (is_usable_fix(gps)) {
        flight_log_note_time(&reading->log, time_of(reading, gps), utc_of_gps_time(gps_ms));
    }
}

static void survey_position(void *context, const struct log_record *position)
{
    struct reading *reading = context;

    reading->has_position_estimate =
        reading->has_position_estimate || geo_is_fix(place_of(position));
}

static void survey_attitude(void *context, const struct log_record *attitude)
{
    struct reading *reading = context;

    if (isnan(reading->first_ms)) {
        reading->first_ms = time_of(reading, attitude);
    }
}

static void survey_parameter(void *context, const struct log_record *parameter)
{
    static const struct log_topic NAMES[] = { { "SYSID_THISMAV", NULL },
                                              { "MAV_SYSID", NULL },
                                              { 0 } };
    const char *name;
    size_t length = log_text(parameter, "Name", &name);

    if (log_find_topic(NAMES, name, length)) {
        flight_log_note_drone(&((struct reading *)context)->log, log_number(parameter, "Value"));
    }
}

static void survey_message(void *context, const struct log_record *message)
{
    struct reading *reading = context;
    const char *text;
    size_t length = log_text(message, "Message", &text);

    for (size_t i = 0; !reading->firmware && i < COUNT_OF(FIRMWARES); i++) {
        if (memmem(text, length, FIRMWARES[i].name, strlen(FIRMWARES[i].name))) {
            reading->firmware = &FIRMWARES[i];
        }
    }
}

static void add_sample(struct reading *reading, const struct log_record *record)
{
    struct log_state *state = &reading->log.state;

    state->place = place_of(record);
    state->altitude_m = log_number(record, "Alt");
    state->height_m = log_either(record, "RelHomeAlt", log_has(record, "RAlt") ? "RAlt" : "RelAlt");
    if (!geo_is_fix(state->place)) {
        return;
    }
    if (isnan(state->height_m)) {
        state->height_m = flight_log_height_above_first(&reading->log);
    }
    flight_log_add_sample(&reading->log, time_of(reading, record));
}

static void follow_position(void *context, const struct log_record *position)
{
    add_sample(context, position);
}

static void follow_gps(void *context, const struct log_record *gps)
{
    struct reading *reading = context;
    struct log_state *state = &reading->log.state;

    if (!is_usable_fix(gps)) {
        return;
    }
    if (!reading->has_speed_estimate) {
        double course_rad = geo_radians(log_number(gps, "GCrs"));
        state->north_m_s = log_number(gps, "Spd") * cos(course_rad);
        state->east_m_s = log_number(gps, "Spd") * sin(course_rad);
        state->down_m_s = log_number(gps, "VZ");
    }
    if (!reading->has_position_estimate) {
        add_sample(reading, gps);
    }
}

/* C numbers the filter's cores, of which the first is normally in use. */
static void follow_filter(void *context, const struct log_record *filter)
{
    struct reading *reading = context;

    if (!(log_number(filter, "C") > 0)) {
        reading->has_speed_estimate = true;
        reading->log.state.north_m_s = log_number(filter, "VN");
        reading->log.state.east_m_s = log_number(filter, "VE");
        reading->log.state.down_m_s = log_number(filter, "VD");
    }
}

static void follow_attitude(void *context, const struct log_record *attitude)
{
    struct log_state *state = &((struct reading *)context)->log.state;

    time_of(context, attitude);
    state->roll_rad = geo_radians(log_number(attitude, "Roll"));
    state->pitch_rad = geo_radians(log_number(attitude, "Pitch"));
    state->yaw_rad = geo_radians(remainder(log_number(attitude, "Yaw"), 360));
}

static void follow_battery(void *context, const struct log_record *battery)
{
    double level_pct = log_number(battery, "RemPct"); /* 255 if it is not known */

    if (!(log_either(battery, "Inst", "Instance") > 0)) {
        ((struct reading *)context)->log.state.battery_pct = level_pct <= 100 ? level_pct : NAN;
    }
}

static void follow_mode(void *context, const struct log_record *mode)
{
    struct reading *reading = context;
    const struct firmware *firmware = reading->firmware;
    char *name = reading->log.state.mode;
    double number = log_either(mode, "ModeNum", "Mode");

    if (firmware && number >= 0 && number < (double)firmware->mode_count &&
        firmware->modes[(size_t)number]) {
        text_copy(name, sizeof reading->log.state.mode, firmware->modes[(size_t)number]);
    } else if (!isnan(number)) {
        snprintf(name, sizeof reading->log.state.mode, "MODE_%g", number);
    }
}

static void follow_message(void *context, const struct log_record *message)
{
    struct reading *reading = context;
    const char *text;
    size_t length = log_text(message, "Message", &text);

    flight_log_add_message(&reading->log, time_of(reading, message), text, length);
}

bool ardupilot_log_read(struct recording *recording, struct recording_sink sink, struct error *err)
{
    static const struct log_topic SURVEY[] = {
        { "GPS", survey_gps },     { "POS", survey_position }, { "PARM", survey_parameter },
        { "MSG", survey_message }, { "ATT", survey_attitude }, { 0 },
    };
    static const struct log_topic FOLLOW[] = {
        { "GPS", follow_gps },     { "POS", follow_position }, { "XKF1", follow_filter },
        { "NKF1", follow_filter }, { "ATT", follow_attitude }, { "BAT", follow_battery },
        { "MODE", follow_mode },   { "MSG", follow_message },  { 0 },
    };
    struct reading reading = { .log = flight_log_open(recording, sink, err), .first_ms = NAN };

    dataflash_walk(recording, SURVEY, &reading, &reading.log.ok);
    reading.now_ms = reading.first_ms;
    dataflash_walk(recording, FOLLOW, &reading, &reading.log.ok);
    return flight_log_close(&reading.log, "positions (POS, or GPS with a fix)");
}
