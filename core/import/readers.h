/* The reader of each kind of flight log, and the test that recognises it. file_type.c chooses among
 * them, and docs/history.md says what is read from each. */
#pragma once

#include "core/formats/recording.h"

/* A ground station's telemetry log (.tlog): MAVLink frames, each preceded by its time of arrival.
 */
bool tlog_recognise(const struct recording *file);
recording_reader tlog_read;

/* ArduPilot's DataFlash log, as the autopilot writes it (.bin) or converted to text (.log). */
recording_reader ardupilot_log_read;

/* PX4's ULog (.ulg). */
recording_reader px4_log_read;

/* The tables that apps make of a DJI aircraft's flight record. */
enum app_log { APP_LOG_NONE, APP_LOG_AIRDATA, APP_LOG_LITCHI, APP_LOG_DJI };
enum app_log app_log_recognise(const struct recording *file);
recording_reader app_log_read;

/* What our own /telemetry routes give with format=csv. */
bool telemetry_csv_recognise(const struct recording *file);
recording_reader telemetry_csv_read;

struct gpx_contents {
    bool has_timed_track;
    bool has_waypoints; /* before the track; the readings in our own export do not count */
};
struct gpx_contents gpx_track_recognise(struct recording *file);
recording_reader gpx_track_read;
