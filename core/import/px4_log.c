/* Reads a flight from the topics of PX4's log. A first pass finds the true time, and which topics
 * the log has. A second pass follows the aircraft. */
#include <stdio.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/import/flight_log.h"
#include "core/import/readers.h"
#include "core/import/ulog.h"

enum { FIX_3D = 3, LEVEL_DEBUG = '7' };

/* By nav_state, as PX4's VehicleStatus message names them. Numbers that have been reused for other
 * modes are left out. */
static const char *const MODES[] = {
    [0] = "MANUAL",
    [1] = "ALTCTL",
    [2] = "POSCTL",
    [3] = "AUTO_MISSION",
    [4] = "AUTO_LOITER",
    [5] = "AUTO_RTL",
    [10] = "ACRO",
    [12] = "DESCEND",
    [13] = "TERMINATION",
    [14] = "OFFBOARD",
    [15] = "STAB",
    [17] = "AUTO_TAKEOFF",
    [18] = "AUTO_LAND",
    [19] = "AUTO_FOLLOW_TARGET",
    [20] = "AUTO_PRECLAND",
    [21] = "ORBIT",
    [22] = "AUTO_VTOL_TAKEOFF",
};

/* Where the positions come from, with the best last. */
enum source { SOURCE_FIRST_RECEIVER, SOURCE_CHOSEN_RECEIVER, SOURCE_ESTIMATE };

struct reading {
    struct flight_log log;
    enum source source;
    bool has_speed_estimate;
    double home_altitude_m;
    double boot_time_ms;
};

static double time_of(const struct log_record *record)
{
    return log_number(record, "timestamp") / 1000;
}

/* Until PX4 1.14, a receiver's degrees and metres were scaled integers. */
static struct geo_point place_of_fix(const struct log_record *gps)
{
    return log_has(gps, "latitude_deg")
               ? (struct geo_point){ log_number(gps, "latitude_deg"),
                                     log_number(gps, "longitude_deg") }
               : (struct geo_point){ log_number(gps, "lat") / 1e7, log_number(gps, "lon") / 1e7 };
}

static bool is_usable_fix(const struct log_record *gps)
{
    return !(log_number(gps, "fix_type") < FIX_3D) && geo_is_fix(place_of_fix(gps));
}

static struct geo_point place_of_estimate(const struct log_record *position)
{
    return log_number(position, "lat_lon_valid") == 0
               ? GEO_NOWHERE
               : (struct geo_point){ log_number(position, "lat"), log_number(position, "lon") };
}

static void survey_receiver(void *context, const struct log_record *gps)
{
    double lead_ms = log_number(gps, "timestamp_time_relative") / 1000;

    if (is_usable_fix(gps)) {
        flight_log_note_time(&((struct reading *)context)->log,
                             time_of(gps) + (isnan(lead_ms) ? 0 : lead_ms),
                             log_number(gps, "time_utc_usec") / 1000);
    }
}

static void survey_chosen_receiver(void *context, const struct log_record *gps)
{
    struct reading *reading = context;

    survey_receiver(reading, gps);
    if (reading->source < SOURCE_CHOSEN_RECEIVER && is_usable_fix(gps)) {
        reading->source = SOURCE_CHOSEN_RECEIVER;
    }
}

static void survey_position(void *context, const struct log_record *position)
{
    if (geo_is_fix(place_of_estimate(position))) {
        ((struct reading *)context)->source = SOURCE_ESTIMATE;
    }
}

static void survey_value(void *context, const struct log_record *value)
{
    struct reading *reading = context;

    flight_log_note_drone(&reading->log, log_number(value, "MAV_SYS_ID"));
    if (log_has(value, "boot_time_utc_us")) {
        reading->boot_time_ms = log_number(value, "boot_time_utc_us") / 1000;
    }
}

static void add_sample(struct reading *reading, const struct log_record *record,
                       struct geo_point place, double altitude_m)
{
    struct log_state *state = &reading->log.state;

    state->place = place;
    state->altitude_m = altitude_m;
    state->height_m = isnan(reading->home_altitude_m) ? flight_log_height_above_first(&reading->log)
                                                      : altitude_m - reading->home_altitude_m;
    flight_log_add_sample(&reading->log, time_of(record));
}

static void follow_fix(struct reading *reading, const struct log_record *gps, enum source source)
{
    struct log_state *state = &reading->log.state;

    if (!is_usable_fix(gps)) {
        return;
    }
    if (!reading->has_speed_estimate) {
        state->north_m_s = log_number(gps, "vel_n_m_s");
        state->east_m_s = log_number(gps, "vel_e_m_s");
        state->down_m_s = log_number(gps, "vel_d_m_s");
    }
    if (reading->source == source) {
        add_sample(reading, gps, place_of_fix(gps),
                   log_has(gps, "altitude_msl_m") ? log_number(gps, "altitude_msl_m")
                                                  : log_number(gps, "alt") / 1000);
    }
}

static void follow_receiver(void *context, const struct log_record *gps)
{
    follow_fix(context, gps, SOURCE_FIRST_RECEIVER);
}

static void follow_chosen_receiver(void *context, const struct log_record *gps)
{
    follow_fix(context, gps, SOURCE_CHOSEN_RECEIVER);
}

static void follow_position(void *context, const struct log_record *position)
{
    struct geo_point place = place_of_estimate(position);

    if (geo_is_fix(place)) {
        add_sample(context, position, place, log_number(position, "alt"));
    }
}

static void follow_local_position(void *context, const struct log_record *position)
{
    struct reading *reading = context;

    reading->has_speed_estimate = log_number(position, "v_xy_valid") != 0;
    reading->log.state.north_m_s = reading->has_speed_estimate ? log_number(position, "vx") : NAN;
    reading->log.state.east_m_s = reading->has_speed_estimate ? log_number(position, "vy") : NAN;
    reading->log.state.down_m_s = log_number(position, "vz");
}

static void follow_home(void *context, const struct log_record *home)
{
    ((struct reading *)context)->home_altitude_m =
        log_number(home, "valid_alt") != 0 ? log_number(home, "alt") : NAN;
}

static void follow_attitude(void *context, const struct log_record *attitude)
{
    struct log_state *state = &((struct reading *)context)->log.state;
    double w = log_item(attitude, "q", 0);
    double x = log_item(attitude, "q", 1);
    double y = log_item(attitude, "q", 2);
    double z = log_item(attitude, "q", 3);
    double sine = 2 * (w * y - z * x);

    state->roll_rad = atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y));
    state->pitch_rad = asin(fabs(sine) > 1 ? copysign(1, sine) : sine);
    state->yaw_rad = atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z));
}

static void follow_battery(void *context, const struct log_record *battery)
{
    double share = log_number(battery, "remaining"); /* -1 if it is not known */
    bool is_known = share >= 0 && share <= 1 && log_number(battery, "connected") != 0;

    ((struct reading *)context)->log.state.battery_pct = is_known ? round(1000 * share) / 10 : NAN;
}

static void follow_status(void *context, const struct log_record *status)
{
    struct log_state *state = &((struct reading *)context)->log.state;
    double number = log_number(status, "nav_state");
    size_t count = COUNT_OF(MODES);

    if (number >= 0 && number < (double)count && MODES[(size_t)number]) {
        text_copy(state->mode, sizeof state->mode, MODES[(size_t)number]);
    } else if (!isnan(number)) {
        snprintf(state->mode, sizeof state->mode, "MODE_%g", number);
    }
}

static void follow_text(void *context, const struct log_record *message)
{
    const char *text;
    size_t length = log_text(message, "text", &text);

    if (log_number(message, "level") != LEVEL_DEBUG) {
        flight_log_add_message(&((struct reading *)context)->log, time_of(message), text, length);
    }
}

bool px4_log_read(struct recording *recording, struct recording_sink sink, struct error *err)
{
    static const struct log_topic SURVEY[] = {
        { "sensor_gps", survey_receiver },
        { "vehicle_gps_position", survey_chosen_receiver },
        { "vehicle_global_position", survey_position },
        { ULOG_VALUE, survey_value },
        { 0 },
    };
    static const struct log_topic FOLLOW[] = {
        { "sensor_gps", follow_receiver },
        { "vehicle_gps_position", follow_chosen_receiver },
        { "vehicle_global_position", follow_position },
        { "vehicle_local_position", follow_local_position },
        { "home_position", follow_home },
        { "vehicle_attitude", follow_attitude },
        { "battery_status", follow_battery },
        { "vehicle_status", follow_status },
        { ULOG_TEXT, follow_text },
        { 0 },
    };
    struct reading reading = { flight_log_open(recording, sink, err), .home_altitude_m = NAN };
    struct flight_log *log = &reading.log;

    if (!ulog_walk(recording, SURVEY, &reading, &log->ok, err)) {
        return false;
    }
    if (isnan(log->clock.offset_ms)) {
        flight_log_note_time(log, 0, reading.boot_time_ms);
    }
    ulog_walk(recording, FOLLOW, &reading, &log->ok, err);
    return flight_log_close(log, "positions (vehicle_global_position, or GPS with a fix)");
}
