/* Reads a ground station's MAVLink telemetry log (.tlog). An aircraft's system id becomes both its
 * drone id and its task id. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/import/flight_log.h"
#include "core/import/readers.h"
#include "core/mavlink/flight_state.h"

enum { STAMP_BYTES = 8, SYSTEM_COUNT = 256 };

/* The year 2200. A later timestamp means that the record is damaged. */
static const uint64_t LATEST_STAMP_US = UINT64_C(7258118400000000);

struct aircraft {
    uint8_t component; /* the autopilot's component id; 0 until its first heartbeat */
    struct flight_state state;
    bool has_attitude;
};

struct log {
    struct aircraft aircraft[SYSTEM_COUNT];
    int64_t time_ms; /* of the current record */
    bool has_true_time;
    struct flight_log flight;
};

static void survey_message(void *context, const struct mavlink_message *message)
{
    struct log *log = context;
    struct aircraft *aircraft = &log->aircraft[message->sender.system];

    if (!aircraft->component && mavlink_is_autopilot_heartbeat(message)) {
        aircraft->component = message->sender.component;
        aircraft->state = flight_state_unknown();
    }
    log->has_true_time |= flight_log_is_true_time((double)log->time_ms);
}

static struct log_state state_of(const struct aircraft *aircraft)
{
    const struct flight_state *state = &aircraft->state;

    return (struct log_state){
        .place = state->place,
        .altitude_m = state->altitude_m,
        .height_m = state->height_m,
        .roll_rad = aircraft->has_attitude ? state->roll_rad : NAN,
        .pitch_rad = aircraft->has_attitude ? state->pitch_rad : NAN,
        .yaw_rad = aircraft->has_attitude ? state->yaw_rad : NAN,
        .north_m_s = state->north_m_s,
        .east_m_s = state->east_m_s,
        .down_m_s = state->down_m_s,
        .battery_pct = state->battery_pct,
    };
}

/* Each position message produces a sample, which includes the latest battery level and attitude. */
static void follow_aircraft(void *context, const struct mavlink_message *message)
{
    struct log *log = context;
    uint8_t system = message->sender.system;
    struct aircraft *aircraft = &log->aircraft[system];

    if (!aircraft->component || aircraft->component != message->sender.component) {
        return;
    }
    flight_state_update(&aircraft->state, message);
    aircraft->has_attitude |= message->id == MAVLINK_ATTITUDE;
    if (message->id == MAVLINK_GLOBAL_POSITION_INT) {
        log->flight.drone_id = system;
        log->flight.state = state_of(aircraft);
        flight_log_add_sample(&log->flight, (double)log->time_ms);
    }
}

static uint64_t stamp_at(const uint8_t *record)
{
    uint64_t stamp_us;

    memcpy(&stamp_us, record, sizeof stamp_us);
    return be64toh(stamp_us);
}

static void read_records(struct recording *recording, struct log *log, mavlink_handler *handle)
{
    const uint8_t *next = (const uint8_t *)recording->bytes;
    const uint8_t *end = next + recording->length;

    recording->skipped_bytes = recording->length;
    while (log->flight.ok && end - next > STAMP_BYTES) {
        const uint8_t *frame = next + STAMP_BYTES;
        size_t length = mavlink_frame_length(frame, (size_t)(end - frame));
        uint64_t stamp_us = stamp_at(next);
        recording_count_read(recording, STAMP_BYTES + length);
        if (length == 0 || stamp_us > LATEST_STAMP_US) {
            next++;
            continue;
        }
        log->time_ms = (int64_t)(stamp_us / 1000);
        mavlink_read(&(struct mavlink_reader){ .length = 0 }, frame, length, handle, log);
        next = frame + length;
        recording->skipped_bytes -= STAMP_BYTES + length;
    }
}

bool tlog_recognise(const struct recording *file)
{
    const uint8_t *bytes = (const uint8_t *)file->bytes;

    return file->length > STAMP_BYTES && flight_log_is_true_time((double)stamp_at(bytes) / 1000) &&
           mavlink_frame_length(bytes + STAMP_BYTES, file->length - STAMP_BYTES) > 0;
}

bool tlog_read(struct recording *recording, struct recording_sink sink, struct error *err)
{
    struct log *log = memory_new(1, sizeof *log);

    log->flight = flight_log_open(recording, sink, err);
    read_records(recording, log, survey_message);
    if (log->has_true_time || !recording->start_ms) {
        log->flight.clock.offset_ms = 0;
    }
    read_records(recording, log, follow_aircraft);

    bool ok = flight_log_close(&log->flight, "positions (GLOBAL_POSITION_INT) from an autopilot");
    free(log);
    return ok;
}
