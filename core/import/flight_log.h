/* Turns what a reader finds in a flight log into samples, events and a mission. The reader keeps
 * `state` up to date, and asks for a sample at each position. */
#pragma once

#include "core/formats/recording.h"

enum { FLIGHT_LOG_MAX_DRONE_ID = 255, FLIGHT_LOG_MAX_EVENTS = 10000 };

/* A number that the log has not given is NAN. */
struct log_state {
    struct geo_point place;
    double altitude_m;
    double height_m; /* above the place of take-off */
    double roll_rad, pitch_rad, yaw_rad;
    double north_m_s, east_m_s, down_m_s;
    double battery_pct;
    char mode[32]; /* "" if it is not known */
};

/* Most logs count time from their own start, and state the true time only now and then. */
struct log_clock {
    double offset_ms;        /* the true time less the log's time; NAN until it is known */
    double latest_offset_ms; /* from the latest true time, which may be damaged */
    double noted_ms;         /* the log's time when flight_log_note_time set the offset */
};

struct flight_log {
    struct log_state state;
    struct log_clock clock;
    int drone_id; /* also the task's id; 0 if the log names no drone */
    bool ok;      /* false once the sink or the reader has failed */
    struct error *err;

    /* The rest belongs to flight_log.c. */
    struct recording *recording;
    struct recording_sink sink;
    struct payload payload;
    bool has_flown[FLIGHT_LOG_MAX_DRONE_ID + 1];
    bool has_samples;
    bool lacks_clock;
    int64_t first_ms;
    double first_altitude_m;
    size_t event_count;
    char last_message[256];
};

struct flight_log flight_log_open(struct recording *recording, struct recording_sink sink,
                                  struct error *err);

/* Whether the time is in the years in which drones keep logs, and so not from an unset clock. */
bool flight_log_is_true_time(double time_ms);

/* Like time_from_text, but a date and time with no zone is in UTC. */
bool flight_log_read_utc(const char *text, int64_t *time_ms, struct error *err);

/* Reads the time that a user gives for recording->start_ms. */
bool flight_log_read_start(const char *text, int64_t *start_ms, struct error *err);

/* Call this in a pass of its own, before any sample, for each true time that the log states. */
void flight_log_note_time(struct flight_log *log, double log_ms, double true_ms);

/* Takes a MAVLink system id that the log states, if it is valid. */
void flight_log_note_drone(struct flight_log *log, double system_id);

/* For a log without heights: the height of `state` above the first altitude that was given here. */
double flight_log_height_above_first(struct flight_log *log);

/* These take the log's own time. A failure is left in `ok`. */
void flight_log_add_sample(struct flight_log *log, double log_ms);
void flight_log_add_message(struct flight_log *log, double log_ms, const char *text, size_t length);

/* Frees the log, and gives the recording its mission. If the log gave no sample, this fails, and
 * `lack` ends the sentence "it holds no ...". */
bool flight_log_close(struct flight_log *log, const char *lack);
