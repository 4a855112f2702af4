/* Reads the tracks of a GPX file whose points have times. */
#include <stdio.h>
#include <string.h>

#include "core/base/text.h"
#include "core/formats/xml.h"
#include "core/import/flight_log.h"
#include "core/import/readers.h"

/* About as much of the file as one tag takes, for giving memory back. */
enum { TAG_BYTES = 32, TAIL_BYTES = 64 << 10, MAX_VALUE_BYTES = 64 };

static bool is(const char *name, const char *wanted)
{
    return strcmp(name, wanted) == 0;
}

struct survey {
    struct recording *file;
    bool is_our_export;
    struct gpx_contents contents;
};

static bool survey_element(void *context, const struct xml_element *element, struct error *err)
{
    struct survey *survey = context;

    (void)err;
    recording_count_read(survey->file, TAG_BYTES + strlen(element->text));
    if (element->attributes && !*element->parent) {
        survey->is_our_export = is(xml_attribute(element, "creator"), "Bandada");
        return is(element->name, "gpx");
    }
    survey->contents.has_waypoints |=
        !survey->is_our_export && (is(element->name, "wpt") || is(element->name, "rtept"));
    survey->contents.has_timed_track = is(element->name, "time") && is(element->parent, "trkpt");
    return !survey->contents.has_timed_track;
}

struct gpx_contents gpx_track_recognise(struct recording *file)
{
    struct survey survey = { .file = file };

    xml_read(file->bytes, file->length, survey_element, &survey, &(struct error){ 0 });
    return survey.contents;
}

struct reading {
    struct recording *file;
    struct flight_log log;
    double time_ms;   /* of the present point */
    double latest_ms; /* of the present aircraft */
    bool is_new_track;
};

static bool refuse(const struct xml_element *element, const char *what, const char *text,
                   struct error *err)
{
    return FAIL(err, ERROR_INVALID, "bad_log", "line %zu: '%.40s' is not %s", element->line, text,
                what);
}

static void trim(const char *text, char word[MAX_VALUE_BYTES])
{
    text += strspn(text, " \t\r\n");
    text_copy(word, MAX_VALUE_BYTES, text);
    for (size_t length = strlen(word); length > 0 && strchr(" \t\r\n", word[length - 1]);) {
        word[--length] = '\0';
    }
}

static bool read_number(const struct xml_element *element, const char *text, double limit,
                        const char *what, double *value, struct error *err)
{
    char word[MAX_VALUE_BYTES];

    trim(text, word);
    return (text_to_real(word, value) && fabs(*value) <= limit) || refuse(element, what, word, err);
}

/* GPX's times are UTC, even where the Z is missing. */
static bool read_time(const struct xml_element *element, double *time_ms, struct error *err)
{
    char word[MAX_VALUE_BYTES];
    int64_t read_ms;

    trim(element->text, word);
    if (!strchr(word, ':') || !flight_log_read_utc(word, &read_ms, err)) {
        return refuse(element, "a time such as 2025-06-21T12:00:00Z", element->text, err);
    }
    *time_ms = (double)read_ms;
    return true;
}

/* A track that starts before the last one has ended is another aircraft's. */
static bool add_point(struct reading *reading, struct error *err)
{
    struct flight_log *log = &reading->log;

    if (isnan(reading->time_ms) || !geo_is_fix(log->state.place)) {
        return true;
    }
    if (reading->is_new_track && reading->time_ms < reading->latest_ms) {
        if (log->drone_id == FLIGHT_LOG_MAX_DRONE_ID) {
            return FAIL(err, ERROR_INVALID, "bad_log", "it has tracks of more than %d aircraft",
                        FLIGHT_LOG_MAX_DRONE_ID);
        }
        log->drone_id = log->drone_id ? log->drone_id + 1 : 2;
    }
    reading->is_new_track = false;
    reading->latest_ms = reading->time_ms;
    if (flight_log_is_true_time(reading->time_ms)) {
        log->clock.offset_ms = 0;
    } else if (log->clock.offset_ms == 0) {
        return true;
    }
    log->state.height_m = flight_log_height_above_first(log);
    flight_log_add_sample(log, reading->time_ms);
    return log->ok;
}

static bool take_element(void *context, const struct xml_element *element, struct error *err)
{
    struct reading *reading = context;
    struct log_state *state = &reading->log.state;

    recording_count_read(reading->file, TAG_BYTES + strlen(element->text));
    reading->is_new_track |= is(element->name, "trk");
    if (is(element->name, "trkpt") && element->attributes) {
        reading->time_ms = state->altitude_m = NAN;
        return read_number(element, xml_attribute(element, "lat"), 90, "a latitude",
                           &state->place.latitude_deg, err) &&
               read_number(element, xml_attribute(element, "lon"), 180, "a longitude",
                           &state->place.longitude_deg, err);
    }
    if (is(element->name, "trkpt")) {
        return add_point(reading, err);
    }
    if (!is(element->parent, "trkpt") || element->attributes ||
        !element->text[strspn(element->text, " \t\r\n")]) {
        return true;
    }
    if (is(element->name, "ele")) {
        return read_number(element, element->text, 1e6, "an elevation in metres",
                           &state->altitude_m, err);
    }
    return !is(element->name, "time") || read_time(element, &reading->time_ms, err);
}

/* Returns the end of the last whole point if the file stops before its own end, or else NULL. */
static const char *find_cut(const struct recording *file)
{
    static const char POINT_END[] = "</trkpt>";
    const char *end = file->bytes + file->length;
    const char *found = end - (file->length < TAIL_BYTES ? file->length : TAIL_BYTES);
    const char *cut = NULL;

    while ((found = memmem(found, (size_t)(end - found), POINT_END, strlen(POINT_END)))) {
        found += strlen(POINT_END);
        cut = found;
    }
    return cut && !memmem(cut, (size_t)(end - cut), "</gpx>", strlen("</gpx>")) ? cut : NULL;
}

bool gpx_track_read(struct recording *recording, struct recording_sink sink, struct error *err)
{
    struct reading reading = { recording, flight_log_open(recording, sink, err), .time_ms = NAN };
    const char *cut = find_cut(recording);
    size_t length = cut ? (size_t)(cut - recording->bytes) : recording->length;

    recording->skipped_bytes = recording->length - length;
    reading.log.ok =
        (cut ? xml_read_start : xml_read)(recording->bytes, length, take_element, &reading, err);
    bool ok = flight_log_close(&reading.log, "track points with times");

    recording->names_no_drone = true;
    return ok;
}
